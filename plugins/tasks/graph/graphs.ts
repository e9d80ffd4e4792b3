// The way to a graph: finding it, reading it, and changing it under its lock.
import { Problem, notFound, pageOf } from 'ffai-agent/sdk';
import type { CallContext, DueWork, Store, TaskGraph, TaskRunner, Tasks } from 'ffai-agent/sdk';
import type { Live } from '../live.ts';
import type { Used } from '../used.ts';
import { Change, type Outcome } from './change.ts';
import { byId, encode, hasEnded, select, taskOf } from './rows.ts';

const INLINE_CHARS = 8000;

export class Graphs {
  readonly #used: Used;
  readonly #runner: TaskRunner;
  readonly #live: Live;

  constructor(used: Used, runner: TaskRunner, live: Live) {
    this.#used = used;
    this.#runner = runner;
    this.#live = live;
  }

  get store(): Store {
    return this.#used.database.unscoped();
  }

  async of(call: CallContext): Promise<TaskGraph> {
    let top: { id: string; kind: string; shared?: boolean } | undefined = call.session;
    while (top && top.kind !== 'chat') {
      const parent: string | undefined = (await this.#used.journal.status(top.id))?.info.parent;
      top = parent === undefined ? undefined : (await this.#used.journal.status(parent))?.info;
    }
    if (!top || top.shared) throw new Problem(403, 'no_task_graph', "Tasks are kept only in a member's own conversation.");
    if (call.session.kind === 'chat') this.#live.attend(call);
    return { ...call.caller, session: top.id };
  }

  /** Makes sure that the graph has its row. */
  async open({ org, member, session }: TaskGraph): Promise<void> {
    const info = (await this.#used.journal.status(session))?.info;
    if (info?.org !== org || info.member !== member || info.kind !== 'chat' || info.erased) throw notFound('session');
    await this.store.query('insert into task_graphs (session, org, member) values ($1, $2, $3) on conflict do nothing', [
      session,
      org,
      member,
    ]);
  }

  async change<T>({ org, member, session }: TaskGraph, work: (change: Change) => Promise<T>): Promise<T> {
    const graph = { org, member, session };
    let change!: Change;
    let result!: T;
    await this.#runner.after(this.store, async (store) => {
      change = new Change(store, graph);
      const [locked] = await change.query<{ watchers: string[] }>(
        'select watchers from task_graphs where session = $1 for no key update',
      );
      result = await work(change);
      const due: DueWork[] = [...change.due].map((task) => ({ ...graph, task }));
      const isNews = [...change.changed.values()].some((task) => task.status === 'ready' || hasEnded(task));
      return isNews && locked?.watchers.length ? [...due, graph] : due;
    });
    this.#live.tell(session, [...change.changed.values()]);
    return result;
  }

  /** Moves a long output to a blob, and leaves its start. */
  async keep(graph: TaskGraph, output: string | undefined): Promise<Pick<Outcome, 'output' | 'blob'>> {
    if (output === undefined || output.length <= INLINE_CHARS) return { output };
    const { id } = await this.#used.blobs.keep(graph, output);
    return { output: output.slice(0, INLINE_CHARS).replace(/[\ud800-\udbff]$/, ''), blob: id };
  }

  get: Tasks['get'] = async (graph, id) => taskOf(await byId(this.store, graph, id));

  list: Tasks['list'] = async (graph, { cursor = '0', limit }, { status, kind, owner } = {}) => {
    const only = Object.entries({ status, kind, owner: encode(owner) }).filter(([, value]) => value);
    const rest = `number > $4::bigint ${only.map(([column], index) => `and ${column} = $${index + 6}`).join(' ')} order by number limit $5`;
    const rows = await select(this.store, graph, rest, [cursor, limit + 1, ...only.map(([, value]) => value)], true);
    const { items, nextCursor } = pageOf(rows, limit, ({ number }) => number);
    return { items: items.map(taskOf), nextCursor };
  };

  count: Tasks['count'] = async ({ org, member, session }) => {
    const rows = await this.store.query<{ status: string; count: number }>(
      'select status, count(*)::int from tasks where session = $1 and org = $2 and member = $3 group by status',
      [session, org, member],
    );
    const none = { blocked: 0, ready: 0, running: 0, waiting: 0, completed: 0, failed: 0, cancelled: 0 };
    return { ...none, ...Object.fromEntries(rows.map(({ status, count }) => [status, count])) };
  };
}
