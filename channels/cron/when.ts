// Reads `when` as people type it, into one of its three stored forms.
import { Cron } from 'croner';
import { Problem, messageOf } from 'ffai-agent/sdk';
import { UNIT_MS } from './times.ts';

const EXAMPLES =
  'Use five cron fields such as "0 9 * * 1-5", an interval such as "every 15m", or a time such as "at 2030-01-31T09:00".';
/** A time that passed on its way here still runs. */
const JUST_PAST_MS = 60_000;
const LONGEST_MS = 366 * UNIT_MS.d;

const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const DAY_SETS = new Map(Object.entries({ day: '*', daily: '*', weekday: '1-5', weekend: '0,6' }));
const NAMED = new Map(
  Object.entries({ hourly: '0 * * * *', daily: '0 0 * * *', weekly: '0 0 * * 0', monthly: '0 0 1 * *', yearly: '0 0 1 1 *' }),
);
const UNITS: [RegExp, number][] = [
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, UNIT_MS.m],
  [/^(h|hrs?|hours?)$/, UNIT_MS.h],
  [/^(d|days?)$/, UNIT_MS.d],
  [/^(w|weeks?)$/, 7 * UNIT_MS.d],
];
const HOURS = 'one two three four five six seven eight nine ten eleven twelve'.split(' ');
const HOUR_IN_WORDS = new RegExp(String.raw`(?<=\bat )(${HOURS.join('|')})\b`);
const CLOCK = String.raw`(noon|midnight|\d\d?(?:[:.]\d\d)? ?(?:[ap]\.?m\.?)?)`;
const ON_DAYS = new RegExp(String.raw`^(?:every |each |on )?([a-z][a-z, &-]*?),? (?:at )?${CLOCK}$`);
const ISO = /^(?:at )?(\d{4}-\d\d-\d\d)(?:t| | at )(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?(z|utc|[+-]\d\d(?::?\d\d)?)?$/;

const invalid = (why: string): Problem => new Problem(400, 'invalid_when', `${why} ${EXAMPLES}`);
const twoDigits = (value: number | string): string => String(value).padStart(2, '0');

/** Such as `15m`, `1 hour and 30 minutes` or `hour`. */
function durationOf(text: string): number | undefined {
  const parts = [...text.replace(/^an? |,| and\b/g, '').matchAll(/ *(\d+(?:\.\d+)?)? *([a-z]+)|./g)];
  const sum = parts.reduce((total, [, count, unit = '']) => {
    const ms = UNITS.find(([names]) => names.test(unit))?.[1] ?? NaN;
    return total + ms * Number(count ?? (parts.length === 1 ? 1 : NaN));
  }, 0);
  return Number.isNaN(sum) ? undefined : Math.round(sum);
}

function clockOf(text: string): [hour: number, minute: number] {
  const [, hours, minutes = '0', half] = /^(\d+)(?:[:.](\d+))? ?([ap])?/.exec(
    text.replace('noon', '12').replace('midnight', '0'),
  )!;
  const [hour, minute] = [Number(hours), Number(minutes)];
  if (minute > 59 || hour > (half ? 12 : 23)) throw invalid(`"${text}" is not a time of day.`);
  return [half ? (hour % 12) + (half === 'p' ? 12 : 0) : hour, minute];
}

/** Such as `weekdays`, `mon-fri` or `tuesday and thursday`, as a cron field. */
function daysOf(text: string): string | undefined {
  const dayOf = (word: string): number => (word.length < 3 ? -1 : DAYS.findIndex((day) => `${day}s`.startsWith(word)));
  const fields = text
    .replace(/ ?- ?| to | through /g, '-')
    .split(/(?:[, &]|\band\b)+/)
    .map((word) => {
      const [from = -1, to = from, more] = word.split('-').map(dayOf);
      if (from < 0 || to < 0 || more !== undefined) return DAY_SETS.get(word.replace(/s$/, ''));
      return to === from
        ? `${to}`
        : to > from
          ? `${from}-${to}`
          : Array.from({ length: to + 8 - from }, (_, n) => (from + n) % 7).join();
    });
  return fields.includes(undefined) ? undefined : fields.join();
}

function interval(ms: number): string {
  if (ms < UNIT_MS.m) throw invalid('A schedule runs at most once a minute.');
  if (ms % UNIT_MS.m !== 0 || ms > LONGEST_MS) throw invalid('An interval is a whole number of minutes, and at most a year.');
  const [unit, size] = Object.entries(UNIT_MS).find(([, each]) => ms % each === 0)!;
  return `every ${ms / size}${unit}`;
}

function once(ms: number, now: number): string {
  if (!(ms < now + 100 * LONGEST_MS)) throw invalid('There is no such time within a hundred years.');
  if (ms < now - JUST_PAST_MS)
    throw invalid(`${new Date(ms).toISOString()} has passed: it is ${new Date(now).toISOString()} now.`);
  return `at ${new Date(ms).toISOString()}`;
}

/** `local` is `YYYY-MM-DDTHH:MM:SS`. */
function instantOf(local: string, zone: string, offset?: string): number {
  const asUtc = new Date(`${local}Z`);
  if (!asUtc.toJSON()?.startsWith(local)) throw invalid(`${local} is not in the calendar.`);
  if (!offset) return new Cron(local, { timezone: zone }).getOnce()!.getTime();
  return Date.parse(local + (/^[zu]/.test(offset) ? 'Z' : `${offset.slice(0, 3)}:${offset.slice(3).replace(':', '') || '00'}`));
}

function cron(text: string, timezone: string): string {
  const fields = text.replace(/ ?, ?/g, ',').split(' ');
  if (fields.length !== 5)
    throw invalid(
      /^[\d*]\S*( \S+){3,6}$/.test(text)
        ? `A cron expression has five fields (minute, hour, day, month, weekday), and this has ${fields.length}.`
        : `"${text}" is not a schedule that can be read.`,
    );
  const when = fields.join(' ').toUpperCase();
  let next: Date | null;
  try {
    next = new Cron(when, { timezone }).nextRun();
  } catch (error) {
    throw invalid(`"${text}" cannot be read: ${messageOf(error).replace(/^\w+: |\.$/g, '')}.`);
  }
  if (!next) throw invalid(`"${text}" never comes.`);
  return when;
}

export function readWhen(typed: string, zone: string, now = Date.now()): string {
  const text = typed
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[–—−]/g, '-')
    .replace(/^[\s"'`“‘]+|[\s"'`”’.。]+$/g, '')
    .replace(/\s+/g, ' ')
    .replace(HOUR_IN_WORDS, (hour) => String(HOURS.indexOf(hour) + 1));

  const named = NAMED.get(text.replace(/^@/, ''));
  if (named) return named;

  const [, word, span] = /^@?(every|in) (.+)$/.exec(text) ?? [];
  const ms = span === undefined ? undefined : durationOf(span);
  if (ms !== undefined) return word === 'in' ? once(now + ms, now) : interval(ms);

  const [, date, hours, minutes, seconds = '00', fraction = '0', offset] = ISO.exec(text) ?? [];
  if (date)
    return once(instantOf(`${date}T${twoDigits(hours!)}:${minutes}:${seconds}`, zone, offset) + Number(fraction) * 1000, now);

  const [, days = '', clock = ''] =
    ON_DAYS.exec(text.replace(new RegExp(`^(?:at )?${CLOCK} ([a-z][a-z, &-]{2,})$`), '$2 $1')) ?? [];
  if (days === 'today' || days === 'tomorrow') {
    const today = Date.parse(new Date(now).toLocaleDateString('sv-SE', { timeZone: zone }));
    const day = new Date(today + (days === 'today' ? 0 : UNIT_MS.d)).toISOString().slice(0, 10);
    return once(instantOf(`${day}T${clockOf(clock).map(twoDigits).join(':')}:00`, zone), now);
  }
  const weekdays = daysOf(days);
  // "Monday at 9" may mean the next one only.
  if (weekdays && /every|each|daily|days|week|-| to /.test(text))
    return cron(`${clockOf(clock).reverse().join(' ')} * * ${weekdays}`, zone);
  return cron(text, zone);
}

/** Abbreviations are refused, since they mislead: to the clock library, BST is Bangladesh. */
export function readZone(typed: string): string {
  const timeZone = typed.trim().replaceAll(' ', '_');
  const unknown = new Problem(
    400,
    'invalid_time_zone',
    `"${typed}" is not the name of a time zone. Use one such as "Europe/Berlin", "America/New_York" or "UTC".`,
  );
  if (/^(?!utc|gmt)[a-z]{3}$|^[+-]/i.test(timeZone)) throw unknown;
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
    return known.toLowerCase() === timeZone.toLowerCase() ? known : timeZone;
  } catch {
    throw unknown;
  }
}
