// Adding tasks. Nothing that exists is blocked by a new one, so a cycle can lie only within the batch.
import { Problem, notFound, type NewTask, type TaskKind } from 'ffai-agent/sdk';
import type { Change } from './change.ts';
import { encode, hasEnded, idOf, numberOf, select, unknownTask, type Row, type Work } from './rows.ts';

const MOST_TASKS = 20_000;
const MOST_AT_ONCE = 1000;
export const MOST_BLOCKERS = 1000;
const [TITLE_CHARS, DESCRIPTION_CHARS] = [200, 4000];

export interface Draft extends NewTask {
  readonly kind: TaskKind;
  readonly work?: Work;
  readonly child?: string;
}

export const invalid = (message: string): Problem => new Problem(400, 'invalid_task', message);

/** Each of `names` is blocked by the next, and the last is the first again. */
export function cycleOf(names: readonly string[]): Problem {
  const shown = names.length > 12 ? [...names.slice(0, 6), `(${names.length - 10} more)`, ...names.slice(-4)] : names;
  return new Problem(409, 'task_cycle', `That would make a cycle, in which each is blocked by the next: ${shown.join(' -> ')}.`);
}

function check(drafts: readonly Draft[]): void {
  if (drafts.length > MOST_AT_ONCE) throw invalid(`At most ${MOST_AT_ONCE} tasks can be added at once.`);
  for (const { title, description = '', blockedBy = [] } of drafts) {
    if (title.trim() === '' || title.length > TITLE_CHARS) throw invalid(`A title has from 1 to ${TITLE_CHARS} characters.`);
    if (description.length > DESCRIPTION_CHARS) throw invalid(`A description has at most ${DESCRIPTION_CHARS} characters.`);
    if (blockedBy.length > MOST_BLOCKERS) throw invalid(`A task can be blocked by at most ${MOST_BLOCKERS} others.`);
  }
}

function placesOf(drafts: readonly Draft[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [place, { key }] of drafts.entries()) {
    if (key === undefined) continue;
    if (places.has(key)) throw invalid(`The key ${JSON.stringify(key)} is used twice.`);
    places.set(key, place);
  }
  return places;
}

/** Numbers the drafts from 1, each above those that block it. */
function ranksOf(drafts: readonly Draft[], places: Map<string, number>): number[] {
  const [ranks, path] = [drafts.map(() => 0), [] as number[]];
  let last = 0;
  const visit = (place: number): void => {
    if (ranks[place]) return;
    if (path.includes(place)) throw cycleOf([...path.slice(path.indexOf(place)), place].map((at) => drafts[at]!.key!));
    path.push(place);
    for (const name of drafts[place]!.blockedBy ?? []) if (places.has(name)) visit(places.get(name)!);
    path.pop();
    ranks[place] = ++last;
  };
  drafts.forEach((_draft, place) => visit(place));
  return ranks;
}

export type Blocker = Pick<Row, 'number' | 'kind' | 'status'>;

export async function blockersNamed(change: Change, ids: readonly string[]): Promise<Map<string, Blocker>> {
  const sql = 'select number, kind, status from tasks where session = $1 and number = any ($2)';
  const rows = ids.length === 0 ? [] : await change.query<Blocker>(sql, ids.map(numberOf));
  const found = new Map(rows.map((row) => [idOf(row), row]));
  for (const id of ids) if (!found.has(id)) throw unknownTask(id);
  return found;
}

/** If the first is a workflow, the others are its steps. */
export async function insert(change: Change, drafts: readonly Draft[]): Promise<Row[]> {
  check(drafts);
  const places = placesOf(drafts);
  const ranks = ranksOf(drafts, places);
  const known = await blockersNamed(
    change,
    drafts.flatMap(({ blockedBy = [] }) => blockedBy.filter((name) => !places.has(name))),
  );
  const lost = [...known.values()].find((blocker) => hasEnded(blocker) && blocker.status !== 'completed');
  if (lost && drafts.some(({ work }) => work))
    throw new Problem(409, 'blocker_failed', `It would never start, because ${idOf(lost)} did not complete.`);
  const [before] = await change.query<{ size: number; ranks: number }>(
    'update task_graphs set size = size + $2, ranks = ranks + $2 where session = $1 returning size - $2 as size, ranks - $2 as ranks',
    drafts.length,
  );
  if (!before) throw notFound('session');
  const { size, ranks: ranked } = before;
  if (size + drafts.length > MOST_TASKS)
    throw new Problem(409, 'too_many_tasks', `A conversation holds at most ${MOST_TASKS} tasks. Start a new one.`);

  const edges: { task: number; blocker: number }[] = [];
  const rows = drafts.map(({ kind, title, description, key, child, work, blockedBy }, place) => {
    const [number, names] = [size + place + 1, [...new Set(blockedBy)]];
    for (const name of names) edges.push({ task: number, blocker: known.get(name)?.number ?? size + places.get(name)! + 1 });
    const blockers = names.filter((name) => known.get(name)?.status !== 'completed').length;
    const workflow = place > 0 && drafts[0]!.kind === 'workflow' ? size + 1 : null;
    const status = blockers > 0 ? ('blocked' as const) : ('ready' as const);
    change.note({ number, kind, status });
    return {
      number,
      kind,
      status,
      blockers,
      rank: ranked + ranks[place]!,
      workflow,
      body: encode({ title, description, key, child }),
      work: encode(work),
    };
  });
  await change.query(
    `with edges as (insert into task_edges (session, org, task, blocker) select $1, $2, * from json_to_recordset($5::text::json) e (task int, blocker int))
     insert into tasks (session, org, member, number, kind, status, blockers, rank, workflow, body, work)
     select $1, $2, $3, * from json_to_recordset($4::text::json) r (number int, kind text, status text, blockers int, rank int, workflow int, body text, work text)`,
    ...[change.graph.org, change.graph.member, JSON.stringify(rows), JSON.stringify(edges)],
  );
  return select(change.store, change.graph, 'number > $4', [size], true);
}
