// Taking in how a child's turns have ended.
import { addUsage, type TaskGraph } from 'ffai-agent/sdk';
import type { Change, Outcome } from '../graph/change.ts';
import type { Graphs } from '../graph/graphs.ts';
import { byNumber, hasEnded, type Row } from '../graph/rows.ts';
import type { Used } from '../used.ts';
import type { Ending } from './follower.ts';
import { asText } from './references.ts';
import { leftBy, type Left } from './transcript.ts';

const MOST_RUNS = 4;
const INTERRUPTED = { code: 'interrupted', message: `The server stopped while it ran, ${MOST_RUNS} times over.` };

const asks = ({ subtype, requestId }: Ending): boolean => requestId !== undefined && subtype !== 'cancelled';

/** For work that was cut off with no write in doubt. A sub-agent goes on in its session, and a call gets a new one. */
export function runAgain(change: Change, row: Row): Promise<Row> {
  if (row.body.isStopping) return change.end(row, { status: 'cancelled' });
  if (row.body.runs! >= MOST_RUNS) return change.end(row, { status: 'failed', error: INTERRUPTED });
  return change.set(row, {
    status: 'ready',
    body: { turn: undefined, request: undefined, child: row.kind === 'agent' ? row.body.child : undefined },
  });
}

/** Nothing if it is to run again. */
function outcomeOf(
  { kind, body: { isStopping } }: Row,
  { subtype, error }: Ending,
  { value, failures }: Left,
): Outcome | undefined {
  if (kind === 'agent' ? subtype === 'end_turn' : value !== undefined) return { status: 'completed' };
  const unknown = failures.find(({ code }) => code === 'outcome_unknown');
  if (subtype === 'interrupted' && !unknown) return undefined;
  if (isStopping || (subtype === 'cancelled' && !error))
    return { status: 'cancelled', error: unknown && { code: unknown.code, message: unknown.message } };
  const cause = unknown ?? error ?? (kind === 'tool' ? failures[0] : undefined);
  return { status: 'failed', error: { code: cause?.code ?? subtype, message: cause?.message ?? `It ended as ${subtype}.` } };
}

export async function settle({ journal }: Used, graphs: Graphs, graph: TaskGraph, number: number): Promise<void> {
  const sql = 'select id, body from task_endings where session = $1 and task = $2 order by id';
  for (const { id, body } of await graphs.store.query<{ id: string; body: string }>(sql, [graph.session, number])) {
    const ending = JSON.parse(body) as Ending;
    const isCurrent = (row: Row | undefined): row is Row =>
      row !== undefined &&
      !hasEnded(row) &&
      row.status !== 'ready' &&
      row.body.runs === ending.run &&
      row.body.child === ending.child;
    const before = await byNumber(graphs.store, graph, number);
    const left = isCurrent(before) && !asks(ending) ? await leftBy(journal, before) : undefined;
    const isToResume = left && !outcomeOf(before!, ending, left);
    const kept = await graphs.keep(graph, isToResume || left?.value === undefined ? undefined : asText(left.value));

    await graphs.change(graph, async (change) => {
      const taken = await change.query('delete from task_endings where session = $1 and id = $2 returning id', id);
      const found = await change.find(number);
      if (taken.length === 0 || !isCurrent(found)) return;
      const { usage, costUsd = 0, turn } = found.body;
      const row = await change.set(found, {
        body: { usage: usage ? addUsage(usage, ending.usage) : ending.usage, costUsd: costUsd + ending.costUsd },
      });
      // If a later turn has begun, the request has been answered already.
      if (!left)
        return void (
          turn === ending.turnId && (await change.set(row, { status: 'waiting', body: { request: ending.requestId } }))
        );
      const outcome = outcomeOf(row, ending, left);
      await (outcome ? change.end(row, { ...outcome, ...kept }) : runAgain(change, row));
    });
  }
}
