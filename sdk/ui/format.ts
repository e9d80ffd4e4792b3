import { locale } from './text.ts';

const numbers = new Intl.NumberFormat(locale);
const dollars = new Intl.NumberFormat(locale, { style: 'currency', currency: 'USD', currencyDisplay: 'narrowSymbol' });
const cents = new Intl.NumberFormat(locale, {
  style: 'currency',
  currency: 'USD',
  currencyDisplay: 'narrowSymbol',
  maximumSignificantDigits: 2,
});
const timesIn = (timeZone?: string): Intl.DateTimeFormat =>
  new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short', timeZone });
let times = timesIn();

export const setTimeZone = (timeZone: string): void => void (times = timesIn(timeZone));

/** In the member's time zone. */
export const formatTime = (at: string | number | Date): string => times.format(new Date(at));
export const formatNumber = (value: number): string => numbers.format(value);
export const formatUsd = (usd: number): string => (usd > 0 && usd < 0.1 ? cents : dollars).format(usd);
export const formatDuration = (ms: number): string =>
  ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
export const formatBytes = (bytes: number): string =>
  bytes < 1024 ? `${bytes} B` : bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
