// `npm run bench:admin [EVENTS]`: times what admins and auditors do, on one organisation with a million events and a
// member for each 100 of them. It also times a start, and reads an idle server's memory.
import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { startTestServer } from 'ffai-agent/sdk/testing';
import { startPostgres } from '../support/postgres.js';
import { envOf, ffai, serve } from '../support/process.js';
import { rssMb } from './lib/proc.mjs';
import { fillTrail } from './lib/trail.mjs';

const EVENTS = Number(process.argv[2] ?? 1_000_000);
const row = (what, figure) => console.log(`| ${what} | ${figure} |`);

async function timed(work, repeats = 5) {
  const times = [];
  while (times.length < repeats) {
    const started = performance.now();
    await work();
    times.push(performance.now() - started);
  }
  return times.sort((a, b) => a - b)[repeats >> 1];
}

const ms = async (what, work, repeats) => row(what, `${Math.round(await timed(work, repeats))} ms`);

const [postgres, home] = [await startPostgres(), mkdtempSync(join(tmpdir(), 'ffai-bench-'))];
const env = envOf({ home, env: { DATABASE_URL: `${postgres.url}/postgres` } });
let server;
try {
  row('What', 'Figure');
  row('---', '---');
  for (const [name, own] of Object.entries({ embedded: envOf({ home }), server: env })) {
    await (server = await serve(own)).kill('SIGTERM');
    const starts = [];
    while (starts.length < 5) [starts.push(await timed(server.start, 1)), await server.kill('SIGTERM')];
    row(`Start to listening, ${name} database`, `${Math.round(starts.sort((a, b) => a - b)[2])} ms`);
  }
  await server.start();
  const { org, key, client } = await server.addMember();
  await client.send(crypto.randomUUID(), { text: 'Show my notes' });
  await sleep(15_000);
  row('Idle memory after one turn, server database', `${Math.round(rssMb(server.pid()))} MB`);

  async function send(method, path, body) {
    const response = await fetch(`${server.url}/api/orgs/${org}${path}`, {
      method,
      body,
      headers: { authorization: `Bearer ${key}` },
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response;
  }
  const get = (path) => () => send('GET', path).then((response) => response.arrayBuffer());
  const fileOf = (role) =>
    [
      'email,role,department',
      ...Array.from({ length: EVENTS / 100 }, (_, n) => `m${n}@example.com,${role},Unit ${n % 20} > Team ${n % 200}`),
    ].join('\n');
  await ms(`Import ${EVENTS / 100} members`, () => send('POST', '/member-imports', fileOf('auditor')), 1);
  await ms('Import them again, each one changed', () => send('POST', '/member-imports', fileOf('member')), 1);
  await ms('List 1,000 members', get('/members?limit=1000'));
  await ms('Preview a plugin switch', () => send('POST', '/plugins/notebook/preview', '{"enabled":false}'), 3);
  const members = (await client.all(`/api/orgs/${org}/members`)).map(({ id }) => id);

  await server.kill('SIGTERM');
  const filler = await startTestServer({ env: { DATABASE_URL: env.DATABASE_URL } });
  await fillTrail(filler, env.FFAI_ROOT_KEY, org, members, EVENTS);
  await filler.stop();
  await server.start();
  await send('POST', '/audit/checkpoints');

  const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
  const SEARCHES = [
    '',
    `member=${members[7]}`,
    'tool=tool_7',
    'tool=none',
    'verdict=deny',
    'verdict=allow',
    'verdict=confirm',
    'risk=high',
    'type=model.stalled',
    `from=${daysAgo(20)}&to=${daysAgo(19)}`,
    `member=${members[9]}&tool=tool_3&verdict=deny`,
    'tool=tool_1&verdict=deny',
    'tool=tool_2&risk=high',
    'type=turn.started&verdict=allow',
  ];
  for (const query of SEARCHES) await ms(`Search ${query.replace(/[0-9a-f-]{36}/, 'ID') || 'all'}`, get(`/audit?${query}`));
  for (const by of ['day', 'member', 'model', 'tool', 'day,member', 'member,tool', 'day,tool'])
    await ms(`Usage by ${by}, 30 days`, get(`/usage?by=${by}&from=${daysAgo(30)}`));

  const rate = async (what, work) => row(what, `${Math.round(EVENTS / (await timed(work, 1)))},000 events a second`);
  const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=96' };
  const file = join(home, 'export.jsonl');
  const { keys } = await (await send('GET', '/audit/keys')).json();
  const check = ({ valid, code, ...rest }) => valid || code === 0 || Promise.reject(new Error(JSON.stringify(rest)));
  await rate('Verify the database', async () => check(await (await send('GET', '/audit/verify')).json()));
  await rate('The same with `ffai audit verify`, in a 96 MB heap', async () =>
    check(await ffai({ ...env, ...SMALL_HEAP }, 'audit', 'verify')),
  );
  await rate('Export', async () => pipeline((await send('GET', '/audit/export')).body, createWriteStream(file)));
  await rate('Verify the export, in a 96 MB heap', async () =>
    check(await ffai(SMALL_HEAP, 'audit', 'verify', file, `--public-key=${keys[0].publicKey}`)),
  );
} finally {
  await server?.kill();
  postgres.stop();
  rmSync(home, { recursive: true });
}
