// Between a schedule's `when`, what the picker holds, and words.
import { locale } from 'ffai-agent/sdk/ui';
import { t } from './text.ts';

export interface Picked {
  kind: 'days' | 'month' | 'every' | 'once' | 'cron';
  days: number[];
  time: string;
  date: number;
  count: number;
  unit: 'm' | 'h' | 'd';
  /** A local date and time. */
  at: string;
  cron: string;
}

export const WEEK = [1, 2, 3, 4, 5, 6, 0];

/** 1 January 2023 was a Sunday. */
export const dayName = (day: number): string => new Date(2023, 0, 1 + day).toLocaleDateString(locale, { weekday: 'short' });

export const timeIn = (timeZone: string, at: string): string =>
  new Date(at).toLocaleString(locale, {
    timeZone,
    weekday: 'short',
    year: 'numeric',
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
  });

const localIn = (timeZone: string, at: string | number): string =>
  new Date(at).toLocaleString('sv-SE', { timeZone }).replace(' ', 'T').slice(0, 16);

function daysIn(field: string): number[] {
  const ranges = field
    .replace('*', '0-6')
    .split(',')
    .map((range) => range.split('-').map(Number));
  return WEEK.filter((day) => ranges.some(([from, to = from]) => [day, day + 7].some((each) => each >= from! && each <= to!)));
}

export function pickedOf(when: string, timeZone: string): Picked {
  const at = `${localIn(timeZone, Date.now() + 86_400_000).slice(0, 11)}09:00`;
  const usual: Picked = {
    kind: 'cron',
    days: [1, 2, 3, 4, 5],
    time: '09:00',
    date: 1,
    count: 1,
    unit: 'h',
    at,
    cron: '0 9 * * 1-5',
  };
  const [, count, unit] = /^every (\d+)([mhd])$/.exec(when) ?? [];
  if (unit) return { ...usual, kind: 'every', count: Number(count), unit: unit as Picked['unit'] };
  if (when.startsWith('at ')) return { ...usual, kind: 'once', at: localIn(timeZone, when.slice(3)) };
  const [, minute, hour, days, date] = /^(\d+) (\d+) (?:\* \* (\*|[\d,-]+)|(\d+) \* \*)$/.exec(when) ?? [];
  if (!hour) return { ...usual, cron: when };
  const timed = { ...usual, cron: when, time: `${hour.padStart(2, '0')}:${minute!.padStart(2, '0')}` };
  return days ? { ...timed, kind: 'days', days: daysIn(days) } : { ...timed, kind: 'month', date: Number(date) };
}

/** Nothing while a part is missing. */
export function whenOf({ kind, days, time, date, count, unit, at, cron }: Picked): string | undefined {
  const clock = time.split(':').map(Number).reverse().join(' ');
  const weekdays =
    days.length === 7
      ? '*'
      : days
          .toSorted()
          .join()
          .replace(/^1,2,3,4,5$/, '1-5');
  const forms = {
    days: time && weekdays && `${clock} * * ${weekdays}`,
    month: time && date && `${clock} ${date} * *`,
    every: count && `every ${count}${unit}`,
    once: at && `at ${at}`,
    cron: cron.trim(),
  };
  return forms[kind] || undefined;
}

export function inWords({ when, timeZone }: { when: string; timeZone: string }): string {
  const { kind, days, time, date, count: n, unit } = pickedOf(when, timeZone);
  if (kind === 'cron') return when;
  if (kind === 'once') return t('Once, on {{time}}', { time: timeIn(timeZone, when.slice(3)) });
  if (kind === 'month') return t('Monthly on day {{date}} at {{time}}', { date, time });
  if (kind === 'every' && n === 1) return { m: t('Every minute'), h: t('Every hour'), d: t('Every 24 hours') }[unit];
  if (kind === 'every')
    return { m: t('Every {{n}} minutes', { n }), h: t('Every {{n}} hours', { n }), d: t('Every {{n}} days', { n }) }[unit];
  if (days.length === 7) return t('Every day at {{time}}', { time });
  if (days.join() === '1,2,3,4,5') return t('Weekdays at {{time}}', { time });
  return t('{{days}} at {{time}}', { days: new Intl.ListFormat(locale).format(days.map(dayName)), time });
}
