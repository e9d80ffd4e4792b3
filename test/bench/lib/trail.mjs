// Fills an organisation with a month of sealed sessions, through the kernel's own sealer and journal.
import { randomUUID } from 'node:crypto';
import { GENESIS, digestOf } from 'ffai-agent/sdk';
import { Sealer, salted } from '../../../dist/kernel/audit/chain.js';
import { Keyring } from '../../../dist/kernel/host/keys.js';

const DAY_MS = 86_400_000;
const USAGE = { input: 900, output: 200, cacheRead: 0, cacheWrite: 0 };
export const EVENTS_A_SESSION = 20;

/** One turn with six calls, of 40 tools. One call in 50 is denied and one in 100 is destructive. */
function turnOf(n) {
  const calls = Array.from({ length: 6 }, (_, c) => {
    const [k, call] = [n * 6 + c, `call_${randomUUID()}`];
    const [tool, risk] = [`tool_${(k * 7) % 40}`, k % 100 === 1 ? 'high' : undefined];
    return [
      k % 50 === 0
        ? ['tool.verdict', { call, tool, verdict: 'deny' }]
        : ['tool.intent', { call, tool, risk, verdict: 'allow', source: 'mode:default' }],
      ['tool.outcome', { call, tool, status: 'ok' }, true],
    ];
  });
  const called = () => ['model.called', { model: `compatible/model-${n % 3}`, usage: USAGE, costUsd: 0.004, stop: 'end' }, true];
  return [
    ['turn.started', { cause: 'message' }, true],
    ['model.routed', { reason: 'default' }],
    called(),
    called(),
    called(),
    ...calls.flat(),
    called(),
    called(),
    ['turn.ended', { usage: USAGE }],
  ];
}

export async function fillTrail(server, rootKey, org, members, events) {
  const [journal, database] = [await server.service('journal'), await server.service('database')];
  const sealer = new Sealer(() => new Keyring({ current: Buffer.from(rootKey, 'hex') }).keysFor('@kernel'));
  const sessions = events / EVENTS_A_SESSION;

  function store(n) {
    const [member, at, messages] = [
      members[(n * 7919) % members.length],
      new Date(Date.now() - 30 * DAY_MS * (1 - n / sessions)).toISOString(),
      [],
    ];
    const info = {
      id: randomUUID(),
      org,
      member,
      kind: 'chat',
      title: 'A session',
      mode: 'default',
      spent: { tokens: 0, usd: 0 },
      createdAt: at,
    };
    const unsealed = turnOf(n).map(([type, payload, hasMessage]) => {
      const stored = hasMessage && {
        seq: messages.length + 1,
        ...salted(JSON.stringify({ role: 'user', content: [{ type: 'text', text: 'word '.repeat(80) }], at })),
      };
      if (stored) payload.message = { seq: messages.push(stored), digest: digestOf(stored) };
      return { type, payload, actor: `member:${member}`, at };
    });
    const sealed = sealer.seal({ kind: 'session', id: info.id }, org, GENESIS, unsealed);
    const turn = { id: randomUUID(), from: 0, started: [], end: { to: messages.length } };
    return journal.commit({
      before: { epoch: 0, head: GENESIS },
      after: { info, epoch: 1, head: sealed.at(-1), messages, size: 1e9 },
      turn,
      acquire: {},
      messages,
      events: sealed,
      notesRead: [],
      rows: [],
    });
  }

  for (let n = 0; n < sessions; n += 500)
    await Promise.all(Array.from({ length: Math.min(500, sessions - n) }, (_, i) => store(n + i)));
  const day = "(to_timestamp(at / 1000) at time zone 'UTC')::date";
  await database.unscoped().query(`
    insert into model_usage select org, ${day}, member, event::json #>> '{payload,model}', count(*), 900 * count(*), 200 * count(*), 0, 0, 0.004 * count(*)
      from events where type = 'model.called' group by 1, 2, 3, 4 on conflict do nothing;
    insert into tool_usage select org, ${day}, member, tool, count(*), 0 from events where type = 'tool.intent' group by 1, 2, 3, 4 on conflict do nothing`);
  await database.unscoped().query('vacuum analyze');
}
