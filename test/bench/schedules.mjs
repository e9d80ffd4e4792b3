// `node test/bench/schedules.mjs [SCHEDULES] [MEMBERS] [embedded]`: schedules that are all due in the same minute, while a
// colleague chats. It fails unless each starts once within that minute, and the chat's first text takes at most twice as long.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { says, startEndpoint } from '../support/endpoint.js';
import { startPostgres } from '../support/postgres.js';
import { envOf, serve } from '../support/process.js';
import { processCpuMs } from './lib/proc.mjs';

const [SCHEDULES = 1000, MEMBERS = 100] = process.argv.slice(2, 4).map(Number);
/** The model takes this long over a run, and answers the chat at once, so that the chat's time is all the server's. */
const RUN_MS = 1000;
const CHAT_GAP_MS = 50;
const QUIET_MS = 15_000;

const row = (what, figure) => console.log(`| ${what} | ${figure} |`);
const at = (share, values) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];

const postgres = process.argv[4] === 'embedded' ? undefined : await startPostgres();
const [endpoint, home] = [await startEndpoint(), mkdtempSync(join(tmpdir(), 'ffai-bench-'))];
let server;
try {
  const starts = new Map();
  endpoint.otherwise = async ({ messages }) => {
    endpoint.requests.length = 0;
    const [, task] = /Task (\w+)\./.exec(JSON.stringify(messages.slice(1))) ?? [];
    if (!task) return says('Hello.');
    starts.set(task, [...(starts.get(task) ?? []), Date.now()]);
    return sleep(RUN_MS, says('Two approvals wait.'));
  };
  server = await serve(envOf({ home, env: postgres && { DATABASE_URL: `${postgres.url}/postgres` } }, endpoint.env));
  const { org, client: chatting } = await server.addMember();
  const owners = [];
  while (owners.length < MEMBERS) {
    const add = (path, body) => server.operator.request('POST', `/api/orgs/${org}/members${path}`, body);
    const { id } = await add('', { email: `m${owners.length}@example.com`, role: 'member' });
    owners.push(server.client(await add(`/${id}/keys`, {})));
  }

  async function chatUntil(isOver, gap = CHAT_GAP_MS) {
    const times = [];
    for (; !isOver(times); await sleep(gap)) {
      const [began, before] = [performance.now(), times.length];
      for await (const { type } of chatting.stream(randomUUID(), { text: 'Hello.' }))
        if (type === 'assistant_text' && times.length === before) times.push(performance.now() - began);
      if (times.length === before) throw new Error('A chat turn gave no text.');
    }
    return times;
  }

  await chatUntil(({ length }) => length === 300, 0);
  const due = Math.ceil((Date.now() + SCHEDULES * 25 + QUIET_MS) / 60_000) * 60_000;
  const when = `${new Date(due).getUTCMinutes()} ${new Date(due).getUTCHours()} * * *`;
  for (let n = 0; n < SCHEDULES; n++)
    await owners[n % MEMBERS].request('POST', '/api/schedules', { when, timeZone: 'UTC', prompt: `Task ${n}.` });
  await chatting.request('POST', '/api/schedules', { when: `at ${new Date(due + 5000).toISOString()}`, prompt: 'Task once.' });
  if (Date.now() > due - QUIET_MS / 2) throw new Error('Making the schedules took too long. Run this on an idle machine.');

  await sleep(Math.max(0, due - QUIET_MS - Date.now()));
  const quiet = await chatUntil(() => Date.now() > due - 200);
  await sleep(Math.max(0, due - Date.now()));
  const cpu = processCpuMs(server.pid());
  const busy = await chatUntil(() => starts.size > SCHEDULES || Date.now() > due + 120_000);
  const spent = processCpuMs(server.pid()) - cpu;
  await sleep(RUN_MS + 4000);

  const once = starts.get('once')?.[0] - due - 5000;
  starts.delete('once');
  const times = [...starts.values()].flat();
  const reported = (await Promise.all(owners.map((owner) => owner.all('/api/notifications')))).flat().length;
  const ratios = [0.5, 0.95].map((share) => at(share, busy) / at(share, quiet));
  row('What', 'Figure');
  row('---', '---');
  row('Schedules that started, starts, results delivered', `${starts.size}, ${times.length}, ${reported}`);
  row(
    'First and last model call, after the minute began',
    `${(Math.min(...times) - due) / 1000} s, ${(Math.max(...times) - due) / 1000} s`,
  );
  row('A one-time schedule among them, after its time', `${once / 1000} s`);
  for (const [index, share] of [0.5, 0.95].entries())
    row(
      `First text at p${share * 100}, before and meanwhile`,
      `${at(share, quiet).toFixed(1)} ms, ${at(share, busy).toFixed(1)} ms (${ratios[index].toFixed(2)} times)`,
    );
  row("The server's CPU for each run or chat turn", `${(spent / (times.length + busy.length)).toFixed(1)} ms`);
  const isOnceEach = [starts.size, times.length, reported].every((count) => count === SCHEDULES);
  const isInTime = times.every((time) => time >= due && time < due + 60_000) && once < 5000;
  process.exitCode = isOnceEach && isInTime && ratios.every((ratio) => ratio <= 2) ? 0 : 1;
} finally {
  await server?.kill('SIGTERM');
  endpoint.stop();
  await postgres?.stop();
  rmSync(home, { recursive: true, force: true });
}
