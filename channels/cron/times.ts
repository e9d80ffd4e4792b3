// When a schedule runs.
import { Cron } from 'croner';
import type { Timing } from './schedule.ts';

export const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000 };

export const isOnce = ({ when }: Pick<Timing, 'when'>): boolean => when.startsWith('at ');

/** A time that a clock change skips runs as soon after it as possible, and one that comes twice runs the first time. */
export function nextAfter({ when, timeZone, since }: Timing, after: number): number | undefined {
  const [, count, unit] = /^every (\d+)([dhm])$/.exec(when) ?? [];
  if (unit) {
    const [start, step] = [Date.parse(since), Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS]];
    return start + step * Math.max(1, Math.floor((after - start) / step) + 1);
  }
  if (!isOnce({ when })) return new Cron(when, { timezone: timeZone }).nextRun(new Date(after))?.getTime();
  const at = Date.parse(when.slice('at '.length));
  return at > after ? at : undefined;
}

/** One that runs once has its time, even if that has only just passed. */
export const firstAfter = (timing: Timing, now: number): number | undefined => nextAfter(timing, isOnce(timing) ? 0 : now);

export function timesFrom(timing: Timing, first: number | undefined, count: number): string[] {
  if (first === undefined) return [];
  return [new Date(first).toISOString(), ...(count > 1 ? timesFrom(timing, nextAfter(timing, first), count - 1) : [])];
}
