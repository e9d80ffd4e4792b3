// Turns run.mjs output into one Markdown table per scenario: the median of all repeats,
// with the range for server CPU.   node summarise.mjs results/*.jsonl
import { readFileSync } from 'node:fs';

const COLUMNS = [
  'serverCpuMs',
  'postgresCpuMs',
  'turnsPerSecond',
  'firstTextP50Ms',
  'firstTextP99Ms',
  'peakRssMb',
  'rssKbPerTurn',
  'peakStreaming',
  'readyMs',
  'turns',
];

const format = (value) => value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2);
const row = (cells) => console.log(`| ${cells.join(' | ')} |`);

function medianOf(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function describe(runs, column) {
  const values = runs.map((run) => run[column]);
  const range = column === 'serverCpuMs' ? ` (${format(Math.min(...values))}-${format(Math.max(...values))})` : '';
  return format(medianOf(values)) + range;
}

/** Our CPU a turn, server plus PostgreSQL, against the fastest peer's and our own other installations'. The floors are not peers. */
function compare(totals) {
  const ours = totals.get('ffai');
  if (!ours) return;
  for (const [name, runs] of [...totals].filter(([name]) => name.startsWith('ffai+'))) {
    console.log(
      `\n${name} ${format(medianOf(runs))} ms, ffai ${format(medianOf(ours))} ms: ${medianOf(runs.map((ms, round) => ms / ours[round])).toFixed(2)} times, as the median of the pairs.`,
    );
  }
  const [peer] = [...totals]
    .filter(([name]) => !/^(ffai|floor)/.test(name))
    .map(([name, runs]) => [name, medianOf(runs)])
    .sort(([, a], [, b]) => a - b);
  if (peer)
    console.log(
      `\nffai ${format(medianOf(ours))} ms, ${peer[0]} ${format(peer[1])} ms: ${(medianOf(ours) / peer[1]).toFixed(2)} of the fastest peer's CPU a turn.`,
    );
}

const records = process.argv.slice(2).flatMap((path) =>
  readFileSync(path, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line)),
);
for (const [scenario, ofScenario] of Map.groupBy(records, (record) => record.scenario)) {
  const columns = COLUMNS.filter((column) => column in ofScenario[0].runs[0]);
  console.log(`\n### ${scenario}\n`);
  row(['contestant', 'repeats', ...columns]);
  row(Array(columns.length + 2).fill('---'));
  const totals = new Map();
  for (const [contestant, ofContestant] of Map.groupBy(ofScenario, (record) => record.contestant)) {
    const runs = ofContestant.flatMap((record) => record.runs);
    row([contestant, runs.length, ...columns.map((column) => describe(runs, column))]);
    if (columns.includes('postgresCpuMs'))
      totals.set(
        contestant,
        runs.map((run) => run.serverCpuMs + run.postgresCpuMs),
      );
  }
  compare(totals);
}
