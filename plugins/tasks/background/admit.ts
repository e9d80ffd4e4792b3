// Letting a ready task start: within the member's number of running tasks, and with a share of the conversation's budget.
import { tokensOf, type Amount, type TaskGraph } from 'ffai-agent/sdk';
import type { Change } from '../graph/change.ts';
import type { Graphs } from '../graph/graphs.ts';
import { IN_BACKGROUND, type Row } from '../graph/rows.ts';
import { configFor, type Used } from '../used.ts';

/** A sub-agent gets at most this part of what is left, so that several can run at once. */
const SHARE = 1 / 4;
const UNITS = ['tokens', 'usd'] as const;
const REPORTED = 'select reported_tokens as tokens, reported_usd as usd from task_graphs where session = $1';

type Spent = Required<Amount>;

/**
 * What is left of the budget, plus all that tasks have reported. A cost moves from a hold to a note to the session, and
 * is read in that order, so it can be counted twice and never missed.
 */
async function ceilingOf({ journal }: Used, graphs: Graphs, { session }: TaskGraph): Promise<Amount> {
  const [reported] = await graphs.store.query<Spent>(REPORTED, [session]);
  const unread = (await journal.notes(session)).flatMap(({ from }) =>
    from ? { tokens: tokensOf(from.usage), usd: from.costUsd } : [],
  );
  const info = (await journal.status(session))?.info;
  const ceiling: Partial<Record<keyof Amount, number>> = {};
  for (const unit of UNITS)
    if (info?.budget?.[unit] !== undefined && reported)
      ceiling[unit] = unread.reduce((left, cost) => left - cost[unit], info.budget[unit] - info.spent[unit] + reported[unit]);
  return ceiling;
}

/** Nothing while others hold too much. */
async function shareOf(change: Change, ceiling: Amount, asked: Amount = {}): Promise<Amount | undefined> {
  const share = { ...asked };
  for (const unit of UNITS) {
    if (ceiling[unit] === undefined) continue;
    const [reported] = await change.query<Spent>(REPORTED);
    const holds = await change.query<{ hold: string }>('select hold from tasks where session = $1 and hold is not null');
    const held = holds.reduce((sum, { hold }) => sum + ((JSON.parse(hold) as Amount)[unit] ?? 0), 0);
    const left = Math.max(0, ceiling[unit] - reported![unit]);
    const most = Math.min(asked[unit] ?? Infinity, left * SHARE);
    if (held > 0 && held + most > left) return undefined;
    share[unit] = unit === 'tokens' ? Math.floor(most) : most;
  }
  return share;
}

async function hasRoom(change: Change, most: number): Promise<boolean> {
  await change.lockMember();
  const sql = `select number from tasks where member = $1 and ${IN_BACKGROUND} and status = 'running' and kind <> 'workflow'`;
  return (await change.store.query(sql, [change.graph.member])).length < most;
}

/** Returns the task if this call has set it running. One that must wait is tried again when another ends. */
export async function admit(used: Used, graphs: Graphs, graph: TaskGraph, { number, kind }: Row): Promise<Row | undefined> {
  const config = await configFor(used, graph);
  const ceiling = kind === 'agent' ? await ceilingOf(used, graphs, graph) : {};
  return graphs.change(graph, async (change) => {
    const row = await change.find(number);
    if (row?.status !== 'ready') return undefined;
    if (!config) {
      const error = {
        code: 'tasks_off',
        message: 'It did not start: the member is suspended, or background work is switched off.',
      };
      return void (await change.end(row, { status: 'cancelled', error }));
    }
    if (kind !== 'workflow' && !(await hasRoom(change, config.maxRunning))) return undefined;
    const hold = kind === 'agent' ? (row.hold ?? (await shareOf(change, ceiling, row.work!.errand!.budget))) : undefined;
    if (kind === 'agent' && !hold) return undefined;
    const { runs = 0, startedAt = new Date().toISOString() } = row.body;
    return change.set(row, {
      status: 'running',
      hold,
      progress: undefined,
      body: { runs: runs + 1, startedAt, turn: undefined },
    });
  });
}
