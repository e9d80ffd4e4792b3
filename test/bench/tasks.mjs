// What reading and changing a task graph costs as it grows. Figures are in milliseconds, and medians but for the
// two that must visit many tasks: freeing all that wait for the first, and refusing a cycle from the first to one of the last.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { startTestServer } from 'ffai-agent/sdk/testing';
import { startPostgres } from '../support/postgres.js';

const [SIZES, BATCH, ROUNDS, TARGET_MS] = [[200, 10_000], 200, 25, 20];
const idOf = (number) => `task-${number}`;

/** The numbers of the tasks that block task `n`. */
const SHAPES = {
  wide: (n) => (n === 1 ? [] : [1]),
  deep: (n) => (n === 1 ? [] : [n - 1]),
  layered: (n) => (n <= 50 ? [] : [n - 50, n - 50 - (n % 50 === 1 ? 0 : 1)]),
};

async function median(work, rounds = ROUNDS) {
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const began = performance.now();
    await work(round);
    times.push(performance.now() - began);
  }
  return Number(times.sort((a, b) => a - b)[rounds >> 1].toFixed(1));
}

async function measure(server, blockersOf, size) {
  const [tasks, { caller, client }, session] = [await server.service('tasks'), await server.addMember(), randomUUID()];
  const graph = { ...caller, session };
  const call = async (name, input) => {
    server.model.script({ calls: [{ name, input }] }, 'Done.');
    for await (const event of client.stream(session, { text: 'Go.' }))
      if (event.type === 'tool_result') call.output = event.output;
    return call.output;
  };
  await call('tasks_list', {});
  for (let from = 1; from <= size; from += BATCH) {
    const numbers = Array.from({ length: BATCH }, (_, index) => from + index);
    await tasks.create(
      graph,
      numbers.map((n) => ({ title: `Task ${n}`, key: idOf(n), blockedBy: blockersOf(n).map(idOf) })),
    );
  }
  const closing = { id: idOf(1), addBlockedBy: [idOf(size - 49)] };
  const cycle = await median(async () => assert.equal((await call('tasks_update', closing)).code, 'task_cycle'), 1);
  const freeing = await median(async () => tasks.finish(graph, 'first', (await tasks.claim(graph, 'first')).id, {}), 1);

  const middle = size / 2;
  const link = async (task, blocker) =>
    assert.equal((await call('tasks_update', { id: idOf(task), addBlockedBy: [idOf(blocker)] })).code, undefined);
  const ready = (await tasks.list(graph, { limit: 100 }, { status: 'ready' })).items;
  assert.ok(ready.length > 0 && ready.every(({ blockedBy }) => blockedBy.every((id) => id === idOf(1))));
  return {
    'list ready': await median(() => tasks.list(graph, { limit: 100 }, { status: 'ready' })),
    'over HTTP': await median(() => client.request('GET', `/api/sessions/${session}/tasks?status=ready`)),
    'add a task': await median((round) => tasks.create(graph, [{ title: 'More', blockedBy: [idOf(middle + round)] }])),
    'turn that reads one': await median(() => call('tasks_list', { id: idOf(middle) })),
    'turn with an edge': await median((round) => link(size - round, 2 + round)),
    'against the order': await median((round) => link(size - 2 * round, size + 1 + round)),
    'claim and finish': await median(async () => tasks.finish(graph, 'bench', (await tasks.claim(graph, 'bench')).id, {})),
    freeing,
    cycle,
  };
}

const postgres = await startPostgres();
try {
  for (const [database, env] of Object.entries({ PostgreSQL: { DATABASE_URL: `${postgres.url}/postgres` }, embedded: {} })) {
    const server = await startTestServer({ env });
    const rows = {};
    try {
      for (const size of SIZES)
        for (const [shape, blockersOf] of Object.entries(SHAPES))
          rows[`${shape}, ${size}`] = await measure(server, blockersOf, size);
    } finally {
      await server.stop();
    }
    const slowest = Math.max(...Object.values(rows).map((row) => row['over HTTP']));
    console.log(`${database}: ready tasks are listed in at most ${slowest} ms. The target is ${TARGET_MS} ms.`);
    console.table(rows);
    if (slowest > TARGET_MS) process.exitCode = 1;
  }
} finally {
  await postgres.stop();
}
