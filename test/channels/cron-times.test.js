import assert from 'node:assert/strict';
import { nextAfter } from '../../dist/channels/cron/times.js';
import { readWhen, readZone } from '../../dist/channels/cron/when.js';

describe("A schedule's times", () => {
  /** Each run sets the next, `late` minutes after its own time. */
  function runs(when, timeZone, from, to, late = 0) {
    const [timing, found] = [{ when, timeZone, since: from }, []];
    for (let at = nextAfter(timing, Date.parse(from)); at < Date.parse(to); at = nextAfter(timing, at + late * 60_000))
      found.push(new Date(at).toISOString().slice(8, 16));
    return found;
  }

  for (const [what, when, zone, from, to, expected] of [
    ['skipped', '30 2 * * *', 'Europe/Berlin', '2027-03-27', '2027-03-30', ['27T01:30', '28T01:00', '29T00:30']],
    ['doubled', '30 2 * * *', 'Europe/Berlin', '2027-10-30', '2027-11-02', ['30T00:30', '31T00:30', '01T01:30']],
    ['skipped', '30 2 * * *', 'America/New_York', '2027-03-13', '2027-03-16', ['13T07:30', '14T07:00', '15T06:30']],
    ['doubled', '30 1 * * *', 'America/New_York', '2027-11-06', '2027-11-09', ['06T05:30', '07T05:30', '08T06:30']],
  ])
    it(`hold one run in the ${what} hour of ${zone}, however late the run before it was`, () => {
      for (const late of [0, 1, 29, 31, 59, 61, 95]) assert.deepEqual(runs(when, zone, from, to, late), expected, `${late} late`);
    });

  it('keep nine at nine, and an hour an hour', () => {
    assert.deepEqual(runs('0 9 * * *', 'Europe/Berlin', '2027-03-27', '2027-03-29'), ['27T08:00', '28T07:00']);
    for (const when of ['0 * * * *', 'every 1h'])
      for (const day of ['2027-03-28', '2027-10-31'])
        assert.deepEqual(
          runs(when, 'Europe/Berlin', `${day}T00:00Z`, `${day}T03:30Z`).map((at) => at.slice(3)),
          ['01:00', '02:00', '03:00'],
        );
  });

  const read = (typed) => readWhen(typed, 'Europe/Berlin', Date.parse('2027-01-04T23:30:00Z'));

  it('are read as people type them', () => {
    for (const [stored, ...typed] of [
      ['0 9 * * 1-5', ' 0  9 *\t* 1-5\n', '"0 9 * * 1-5"', '`0 9 * * 1–5`', '０　９ ＊ ＊ １－５', 'Every weekday at 9am.'],
      ['0 9 * * 1-5', 'weekdays 9:00', 'Mon-Fri at 09:00', 'every Monday to Friday at 9 a.m.', '9am every weekday'],
      ['0 9 * * 1-5', 'Every weekday at nine', 'at nine on weekdays'],
      ['0 17 * * *', 'every day at five pm'],
      ['0 9,17 * * MON-FRI', '0 9, 17 * * mon-fri'],
      ['30 17 * * 2,4', 'every Tuesday and Thursday at 5:30 PM', 'on tuesdays, thursdays at 17.30'],
      ['0 12 * * *', 'every day at noon', 'daily at 12pm'],
      ['0 0 * * *', '@daily', 'every day at 12am'],
      ['0 8 * * 5,6,0', 'every fri-sun at 8'],
      ['every 15m', 'every 15m', 'Every 15 minutes', 'every 15 min', '@every 15m', 'every 900s'],
      ['every 90m', 'every 1h30m', 'every 1.5 hours', 'every 1 hour and 30 minutes'],
      ['every 1h', 'every hour', 'every 60m'],
      ['every 14d', 'every 2 weeks'],
      ['at 2027-01-06T08:00:00.000Z', 'at 2027-01-06T08:00:00Z', 'at 2027-01-06T09:00', '2027-01-06 9:00', 'tomorrow at 9'],
      ['at 2027-01-06T08:00:00.000Z', 'AT 2027-01-06T16:00+08:00', 'at 2027-01-06 03:00:00 -0500', 'at 2027-01-06 08:00 UTC'],
      ['at 2027-01-06T08:00:00.250Z', 'at 2027-01-06T08:00:00.250000+00:00'],
      ['at 2027-01-05T00:30:00.000Z', 'in an hour', 'in 60 minutes', 'today at 1:30'],
      ['at 2027-10-31T00:30:00.000Z', 'at 2027-10-31T02:30'],
    ])
      for (const text of typed) assert.equal(read(text), stored, text);
    assert.match(read('at 2027-03-28T02:30'), /^at 2027-03-28T01:[03]0/);
    assert.deepEqual([' europe/berlin', 'America/New York', 'utc', 'Asia/Kolkata'].map(readZone), [
      'Europe/Berlin',
      'America/New_York',
      'UTC',
      'Asia/Kolkata',
    ]);
  });

  it('are refused with the reason and an example', () => {
    for (const [reason, ...typed] of [
      [/has [46]/, '0 9 * *', '0 0 9 * * 1-5'],
      [/minute: 61/, '61 * * * *'],
      [/never comes/, '0 0 30 2 *'],
      [/once a minute/, 'every 30s', 'every 0m'],
      [/whole number/, 'every 90s', 'every 9999 days'],
      [/has passed/, 'at 2020-01-01T00:00Z', 'today at midnight'],
      [/not in the calendar/, 'at 2027-02-30T09:00', 'at 2027-02-03T25:00'],
      [/not a time of day/, 'every day at 25:00', 'every day at 13pm'],
      [/no such time/, 'in 99999999999999 days', 'at 2027-02-03T09:00+99:00'],
      [
        /be read/,
        '',
        'soon',
        'every 15',
        'every month',
        'every -5m',
        'at 9',
        'monday at 9',
        'every other day at 9',
        'constructor',
      ],
      [/be read/, 'at 2027-02-03', 'every day at 9 and 17', 'every mon-wed-fri at 9', 'every week at 9', '*/0 * * * *'],
    ])
      for (const text of typed)
        assert.throws(
          () => read(text),
          (error) => reason.test(error.message) && error.message.includes('"0 9 * * 1-5"'),
          text,
        );
    for (const zone of ['Berlin', 'Mars/Olympus', 'BST', 'GMT+8', '+08:00', ''])
      assert.throws(() => readZone(zone), /"Europe\/Berlin"/, zone);
  });
});
