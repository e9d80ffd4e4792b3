// Changing what blocks a task. Ranks keep the graph in order (Pearce and Kelly, 2006): an edge that agrees with them
// cannot close a cycle, and for any other only the tasks ranked between its two ends are searched.
import { Problem } from 'ffai-agent/sdk';
import type { Change } from './change.ts';
import { MOST_BLOCKERS, blockersNamed, cycleOf, invalid } from './insert.ts';
import { idOf, type Row } from './rows.ts';

type Ranked = Pick<Row, 'number' | 'kind' | 'rank'>;
type Reached = Ranked & { via: number };

/** Each task that is reached from `start`, once for each edge into it. The subqueries keep every step on an index. */
function reach(change: Change, start: Ranked, way: 'dependants' | 'blockers', bound: number): Promise<Reached[]> {
  const [from, to, within] = way === 'dependants' ? ['blocker', 'task', '<='] : ['task', 'blocker', '>='];
  const next = (of: string): string => `
    select t.* from task_edges e, lateral (select number, kind, rank from tasks where session = $1 and number = e.${to} offset 0) t
    where e.session = $1 and e.${from} = ${of} and t.rank ${within} $3 offset 0`;
  return change.query(
    `with recursive reached (number) as (select $2::int union select n.number from reached r, lateral (${next('r.number')}) n)
     select n.*, r.number as via from reached r, lateral (${next('r.number')}) n`,
    start.number,
    bound,
  );
}

function cycleIn(after: readonly Reached[], task: Ranked, blocker: Ranked): Problem | undefined {
  const reached = new Map(after.toReversed().map((one) => [one.number, one]));
  const path: Ranked[] = [];
  for (let at = reached.get(blocker.number); at; at = reached.get(at.via)) path.push(at);
  return path.length > 0 ? cycleOf([task, ...path, task].map(idOf)) : undefined;
}

async function rerank(change: Change, numbers: readonly number[], ranks: readonly number[]): Promise<void> {
  await change.query(
    'update tasks set rank = ($3::jsonb ->> number::text)::int where session = $1 and number = any ($2)',
    numbers,
    JSON.stringify(Object.fromEntries(numbers.map((number, index) => [number, ranks[index]]))),
  );
}

async function putInOrder(change: Change, taskNumber: number, blockerNumber: number): Promise<void> {
  const ends = await change.query<Ranked & { isFirst: boolean; isLast: boolean }>(
    `select number, kind, rank,
       (select blocker from task_edges where session = $1 and task = number limit 1) is null as "isFirst",
       (select task from task_edges where session = $1 and blocker = number limit 1) is null as "isLast"
     from tasks where session = $1 and number = any ($2)`,
    [taskNumber, blockerNumber],
  );
  const [task, blocker] = [
    ends.find(({ number }) => number === taskNumber)!,
    ends.find(({ number }) => number === blockerNumber)!,
  ];
  if (task === blocker) throw cycleOf([task, task].map(idOf));
  if (blocker.rank < task.rank) return;
  if (blocker.isFirst || task.isLast) {
    const [graph] = await change.query<{ ranks: number }>(
      'update task_graphs set ranks = ranks + 1 where session = $1 returning ranks',
    );
    return task.isLast ? rerank(change, [task.number], [graph!.ranks]) : rerank(change, [blocker.number], [-graph!.ranks]);
  }
  const after = await reach(change, task, 'dependants', blocker.rank);
  const cycle = cycleIn(after, task, blocker);
  if (cycle) throw cycle;
  const inOrder = (tasks: Ranked[]): Ranked[] =>
    [...new Map(tasks.map((one) => [one.number, one])).values()].sort((a, b) => a.rank - b.rank);
  const moved = [...inOrder([blocker, ...(await reach(change, blocker, 'blockers', task.rank))]), ...inOrder([task, ...after])];
  await rerank(
    change,
    moved.map(({ number }) => number),
    inOrder(moved).map(({ rank }) => rank),
  );
}

export async function relink(change: Change, row: Row, add: readonly string[], remove: readonly string[]): Promise<Row> {
  if (row.status !== 'blocked' && row.status !== 'ready')
    throw new Problem(409, 'task_started', `${idOf(row)} is ${row.status}, so what blocks it cannot change.`);
  const named = await blockersNamed(change, [...add, ...remove]);
  const blockedBy = new Set(row.blockedBy);
  let { blockers } = row;
  for (const id of remove) {
    if (!blockedBy.delete(id)) continue;
    const { number, status } = named.get(id)!;
    await change.query('delete from task_edges where session = $1 and task = $2 and blocker = $3', row.number, number);
    if (status !== 'completed') blockers--;
  }
  for (const id of add) {
    if (blockedBy.has(id)) continue;
    if (blockedBy.add(id).size > MOST_BLOCKERS) throw invalid(`A task can be blocked by at most ${MOST_BLOCKERS} others.`);
    const { number, status } = named.get(id)!;
    await putInOrder(change, row.number, number);
    await change.query(
      'insert into task_edges (session, task, blocker, org) values ($1, $2, $3, $4)',
      row.number,
      number,
      change.graph.org,
    );
    if (status !== 'completed') blockers++;
  }
  return change.set({ ...row, blockedBy: [...blockedBy] }, { blockers, status: blockers > 0 ? 'blocked' : 'ready' });
}
