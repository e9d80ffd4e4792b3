import { LRUCache } from 'lru-cache';

/** Every time zone's day begins on a quarter of an hour, so one look-up serves all of that quarter. */
const QUARTER_MS = 900_000;

const dates = new LRUCache<string, string, { timeZone: string; ms: number }>({
  max: 5000,
  memoMethod: (_key, _stale, { context: { timeZone, ms } }) =>
    new Date(ms).toLocaleDateString('en-GB', { timeZone, dateStyle: 'full' }),
});

/** Such as "Friday, 1 May 2026". */
export function dateIn(timeZone: string, at: string): string {
  const ms = Date.parse(at);
  return dates.memo(`${timeZone} ${Math.floor(ms / QUARTER_MS)}`, { context: { timeZone, ms } });
}
