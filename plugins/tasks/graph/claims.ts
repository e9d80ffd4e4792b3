// The tasks that someone claims and carries out.
import { Problem, type Task, type TaskGraph, type Tasks } from 'ffai-agent/sdk';
import type { Change } from './change.ts';
import { relink } from './edges.ts';
import type { Graphs } from './graphs.ts';
import { insert } from './insert.ts';
import { encode, idOf, select, taskOf, type Row } from './rows.ts';

export interface Update {
  id: string;
  status?: 'running' | 'completed' | 'failed' | 'ready';
  output?: string;
  addBlockedBy?: string[];
  removeBlockedBy?: string[];
}

export type Claims = Pick<Tasks, 'create' | 'claim' | 'finish' | 'release'> & {
  update(graph: TaskGraph, owner: string, update: Update): Promise<Task>;
};

const isHeld = (row: Row, owner: string): boolean => row.status === 'running' && row.owner === owner;

async function claimable(change: Change, id: string): Promise<Row> {
  const row = await change.get(id);
  if (row.kind !== 'task') throw new Problem(409, 'runs_by_itself', `${id} runs by itself. It can only be stopped.`);
  return row;
}

const take = (change: Change, row: Row, owner: string): Promise<Row> =>
  change.set(row, { status: 'running', owner, body: { startedAt: new Date().toISOString() } });

const giveBack = (change: Change, row: Row): Promise<Row> =>
  change.set(row, {
    status: row.blockers > 0 ? 'blocked' : 'ready',
    owner: undefined,
    output: undefined,
    body: { startedAt: undefined, endedAt: undefined, error: undefined, blob: undefined },
  });

const heldBy = ({ store, graph }: Change, owner: string): Promise<Row[]> =>
  select(store, graph, "status = 'running' and owner = $4", [encode(owner)]);

function whyNot(row: Row): Problem {
  const why =
    row.status === 'running'
      ? `has been claimed by ${row.owner}`
      : row.status === 'blocked'
        ? `is blocked until these have all completed: ${row.blockedBy.slice(0, 20).join(', ')}`
        : `is ${row.status}`;
  return new Problem(409, row.status === 'running' ? 'task_claimed' : 'task_not_ready', `${idOf(row)} ${why}.`);
}

export const claimsIn = (graphs: Graphs): Claims => ({
  async create(graph, tasks) {
    await graphs.open(graph);
    const drafts = tasks.map(({ title, description, key, blockedBy }) => ({
      kind: 'task' as const,
      title,
      description,
      key,
      blockedBy,
    }));
    return (await graphs.change(graph, (change) => insert(change, drafts))).map(taskOf);
  },

  claim: (graph, owner, id) =>
    graphs.change(graph, async (change) => {
      const row =
        id === undefined
          ? ((await heldBy(change, owner))[0] ??
            (await select(change.store, graph, "status = 'ready' and kind = 'task' order by number limit 1", []))[0])
          : await claimable(change, id);
      if (row?.status === 'ready') return taskOf(await take(change, row, owner));
      return row && isHeld(row, owner) ? taskOf(row) : undefined;
    }),

  async finish(graph, owner, id, { output, error }) {
    // First, so that no blob is left for a task that has been erased.
    await graphs.get(graph, id);
    const kept = await graphs.keep(graph, output);
    return graphs.change(graph, async (change) => {
      const row = await claimable(change, id);
      if (isHeld(row, owner)) await change.end(row, { status: error ? 'failed' : 'completed', error, ...kept });
      return isHeld(row, owner);
    });
  },

  release: (graph, owner, id) =>
    graphs.change(graph, async (change) => {
      const rows =
        id === undefined ? await heldBy(change, owner) : [await claimable(change, id)].filter((row) => isHeld(row, owner));
      for (const row of rows) await giveBack(change, row);
      return rows.map(idOf);
    }),

  async update(graph, owner, { id, status, output, addBlockedBy = [], removeBlockedBy = [] }) {
    if (output !== undefined && status !== 'completed' && status !== 'failed')
      throw new Problem(400, 'invalid_task', 'An output goes with the status completed or failed.');
    return graphs.change(graph, async (change) => {
      let row = await claimable(change, id);
      if (status === 'ready' && row.status === 'completed') throw whyNot(row);
      if (status === 'ready') row = await giveBack(change, row);
      if (addBlockedBy.length + removeBlockedBy.length > 0) row = await relink(change, row, addBlockedBy, removeBlockedBy);
      if (status === undefined || status === 'ready') return taskOf(row);
      if (row.status === 'ready') row = await take(change, row, owner);
      if (!isHeld(row, owner)) throw whyNot(row);
      return taskOf(status === 'running' ? row : await change.end(row, { status, output }));
    });
  },
});
