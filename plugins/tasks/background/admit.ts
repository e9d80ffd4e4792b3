// Letting a ready task start: within the member's number of running tasks, and with a share of the conversation's budget.
import type { Amount, TaskGraph } from 'ffai-agent/sdk';
import type { Change } from '../graph/change.ts';
import type { Graphs } from '../graph/graphs.ts';
import { IN_BACKGROUND, type Row } from '../graph/rows.ts';
import { configFor, type Used } from '../used.ts';
import { ceilingOf, takenIn, unitsOf } from './budget.ts';

/** A sub-agent gets at most this part of what is left, so that several can run at once. */
const SHARE = 1 / 4;

/** Nothing while other tasks hold too much. */
async function shareOf(change: Change, ceiling: Amount, asked: Amount = {}): Promise<Amount | undefined> {
  const share = { ...asked };
  for (const unit of unitsOf(ceiling)) {
    const { held, reported } = await takenIn(change.store, change.graph, unit);
    const left = Math.max(0, ceiling[unit]! - reported);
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
