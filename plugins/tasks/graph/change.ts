// One transaction on a graph whose row it has locked. It collects what is due because of it.
import type { Store, TaskGraph } from 'ffai-agent/sdk';
import { AS_JSON, byId, byNumber, encode, hasEnded, idOf, select, type Body, type Row } from './rows.ts';

export type Changed = Pick<Row, 'number' | 'kind' | 'status'>;
export type Outcome = Pick<Body, 'error' | 'blob'> & { status: 'completed' | 'failed' | 'cancelled'; output?: string };
type Fields = Partial<Pick<Row, 'status' | 'blockers' | 'owner' | 'hold' | 'progress' | 'output'>> & { body?: Partial<Body> };

const blockedBy = (blocker: string): string =>
  `number = any (array(select task from task_edges where session = $1 and blocker = ${blocker}))`;

export class Change {
  readonly store: Store;
  readonly graph: TaskGraph;
  readonly changed = new Map<number, Changed>();
  /** The background tasks that have something to do. */
  readonly due = new Set<number>();

  constructor(store: Store, graph: TaskGraph) {
    this.store = store;
    this.graph = graph;
  }

  /** `$1` is the session. */
  query<T>(sql: string, ...values: unknown[]): Promise<T[]> {
    return this.store.query<T>(sql, [this.graph.session, ...values]);
  }

  get = (id: string): Promise<Row> => byId(this.store, this.graph, id);

  find = (number: number): Promise<Row | undefined> => byNumber(this.store, this.graph, number);

  /** Makes the member's other transactions wait, for a limit that spans their conversations. */
  async lockMember(): Promise<void> {
    await this.store.query("select pg_advisory_xact_lock(hashtextextended('tasks ' || $1, 0))::text", [this.graph.member]);
  }

  note({ number, kind, status }: Changed): void {
    this.changed.set(number, { number, kind, status });
    if (kind !== 'task' && (status === 'ready' || hasEnded({ status }))) this.due.add(number);
  }

  async set(row: Row, fields: Fields): Promise<Row> {
    const next = { ...row, ...fields, body: { ...row.body, ...fields.body } };
    const columns = Object.keys(fields) as (keyof Fields)[];
    await this.query(
      `update tasks set ${columns.map((column, index) => `${column} = $${index + 3}`).join(', ')} where session = $1 and number = $2`,
      row.number,
      ...columns.map((column) => (AS_JSON.some((name) => name === column) ? encode(next[column]) : next[column])),
    );
    if (fields.status) this.note(next);
    return next;
  }

  /** A task that is claimed can be tried again, so those behind it wait. Background work behind it is cancelled. */
  async end(row: Row, { status, output, error, blob }: Outcome): Promise<Row> {
    const body = { error, blob, request: undefined, isStopping: undefined, endedAt: new Date().toISOString() };
    const ended = await this.set(row, { status, output, progress: undefined, body });
    if (row.workflow !== undefined) this.due.add(row.workflow);
    if (status === 'completed') await this.#free(row);
    else await this.#cancelBehind(ended);
    return ended;
  }

  async #free({ number }: Row): Promise<void> {
    const freed = await this.query<Changed>(
      `update tasks set blockers = blockers - 1, status = case when blockers = 1 and status = 'blocked' then 'ready' else status end
       where session = $1 and ${blockedBy('$2')} returning number, kind, status`,
      number,
    );
    for (const task of freed) if (task.status === 'ready') this.note(task);
  }

  async #cancelBehind(row: Row): Promise<void> {
    const error = { code: 'blocker_failed', message: `It did not start, because ${idOf(row)} did not complete.` };
    const behind = `${blockedBy('$4')} and kind <> 'task' and status = 'blocked'`;
    for (const next of await select(this.store, this.graph, behind, [row.number], true))
      if (this.changed.get(next.number)?.status !== 'cancelled') await this.end(next, { status: 'cancelled', error });
  }
}
