// `task_updated` events, for a running turn that has used its tasks, on whichever replica they change.
import { isProblem, type CallContext, type Task } from 'ffai-agent/sdk';
import { idOf, type Row } from './graph/rows.ts';
import type { Used } from './used.ts';

const TOPIC = 'tasks.updated';
/** For one change. It fits a message of the bus. */
const MOST_EVENTS = 100;

type Update = Pick<Task, 'id' | 'status'> & { fraction?: number };

export class Live {
  readonly #used: Used;
  readonly #calls = new Map<string, CallContext>();

  constructor(used: Used) {
    this.#used = used;
  }

  /** Returns a function that stops. */
  listen(): () => void {
    return this.#used.bus.subscribe<{ session: string; updates: Update[] }>(TOPIC, ({ session, updates }) =>
      this.#emit(session, updates),
    );
  }

  attend(call: CallContext): void {
    const { caller, session, turnId } = call;
    if (this.#calls.get(session.id)?.turnId === turnId) return;
    this.#calls.set(session.id, call);
    const forget = (): unknown => this.#calls.get(session.id) === call && this.#calls.delete(session.id);
    this.#used.turns
      .subscribe(caller, session.id)
      .then((turn) => turn?.done)
      .then(forget, forget);
  }

  tell(session: string, tasks: readonly (Pick<Row, 'kind' | 'number' | 'status'> & { fraction?: number })[]): void {
    if (tasks.length === 0) return;
    const updates = tasks.slice(0, MOST_EVENTS).map((task) => ({ id: idOf(task), status: task.status, fraction: task.fraction }));
    if (!this.#emit(session, updates)) this.#used.bus.publish(TOPIC, { session, updates });
  }

  #emit(session: string, updates: readonly Update[]): boolean {
    const call = this.#calls.get(session);
    if (!call) return false;
    try {
      for (const update of updates) this.#used.events.emit(call, { type: 'task_updated', ...update });
      return true;
    } catch (error) {
      if (isProblem(error) && error.code === 'turn_over') return false;
      throw error;
    }
  }
}
