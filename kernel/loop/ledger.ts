import type {
  Actor,
  BatchRow,
  Commit,
  Journal,
  JsonObject,
  Message,
  Receipt,
  Salted,
  SessionInfo,
  SessionState,
  StoredMessage,
  StoredRequest,
  TurnRecord,
} from '../../sdk/index.ts';
import { digestOf } from '../../sdk/index.ts';
import { salted, type Unsealed } from '../audit/chain.ts';
import type { Core } from '../core.ts';

export interface Intent {
  readonly payload: JsonObject;
  readonly detail?: Salted;
  /** Set for a call that may change something. */
  readonly started?: { readonly id: string; readonly name: string };
}

/** What one commit does beside storing the entries that wait. */
interface Change {
  readonly acquire?: Commit['acquire'];
  /** The check on rights. If it refuses, the intent is dropped and the other entries go on waiting. */
  readonly fence?: BatchRow;
  readonly intent?: Intent;
  readonly end?: TurnRecord['end'];
}

/** A turn's view of its session: messages and audit events gather here, and are sealed and stored together. */
export class Ledger {
  readonly messages: Message[];
  /** Calls whose intent is stored and whose outcome is not: their names by id. */
  readonly started: Map<string, string>;
  info: SessionInfo;
  request: StoredRequest | undefined;
  /** The turn's running totals. */
  turn: Omit<TurnRecord, 'started' | 'end'>;
  readonly #core: Core;
  readonly #journal: Journal;
  readonly #actor: Actor;
  #stored: SessionState;
  #closed: Commit['closed'];
  #waiting = { events: [] as Unsealed[], messages: [] as StoredMessage[], rows: [] as BatchRow[], notes: [] as string[] };
  #queue: Promise<unknown> = Promise.resolve();

  constructor(core: Core, journal: Journal, stored: SessionState, turn: TurnRecord, actor: Actor) {
    this.#core = core;
    this.#journal = journal;
    this.#stored = stored;
    this.#actor = actor;
    this.messages = [...stored.messages];
    this.started = new Map(turn.started.map(({ id, name }) => [id, name]));
    this.info = stored.info;
    this.request = stored.request;
    this.turn = turn;
  }

  /** False until a new session's first commit. */
  get isStored(): boolean {
    return this.#stored.epoch > 0;
  }

  get hasWaiting(): boolean {
    return this.#waiting.events.length > 0;
  }

  /** Every message enters with an event that holds its digest. A copy keeps its time. */
  record(type: string, payload: JsonObject, message?: Omit<Message, 'at'> & { at?: string }): void {
    const at = new Date().toISOString();
    if (message) {
      const whole = { ...message, at: message.at ?? at };
      const stored = { seq: this.messages.push(whole), ...salted(JSON.stringify(whole)) };
      this.#waiting.messages.push(stored);
      payload.message = { digest: digestOf(stored), seq: stored.seq };
    }
    this.#waiting.events.push({ type, actor: this.#actor, at, payload });
  }

  /** Rows of other owners that must be stored with the last event. */
  attach(rows: readonly BatchRow[]): void {
    this.#waiting.rows.push(...rows);
  }

  markRead(note: string): void {
    this.#waiting.notes.push(note);
  }

  closeRequest(how: 'answered' | 'lapsed'): void {
    [this.request, this.#closed] = [undefined, how];
  }

  /** Commits run one after another. Once one has failed, so do all that follow. */
  commit(change: Change = {}): Promise<Receipt> {
    const receipt = this.#queue.then(() => this.#write(change));
    this.#queue = receipt;
    return receipt;
  }

  async #write({ fence, intent, end, ...change }: Change): Promise<Receipt> {
    const before = this.#stored;
    const acquire = change.acquire ?? (this.isStored ? undefined : {});
    const waiting = this.#waiting;
    this.#waiting = { events: [], messages: [], rows: [], notes: [] };

    const unsealed = intent
      ? [...waiting.events, { ...intent, type: 'tool.intent', actor: this.#actor, at: new Date().toISOString() }]
      : waiting.events;
    const events = this.#core.sealer.seal({ kind: 'session', id: this.info.id }, this.info.org, before.head, unsealed);
    const head = events.at(-1) ?? before.head;
    const started = [...this.started].map(([id, name]) => ({ id, name })).concat(intent?.started ?? []);
    const after: SessionState = {
      info: this.info,
      epoch: before.epoch + (acquire ? 1 : 0),
      head: { seq: head.seq, mac: head.mac, hash: head.hash },
      messages: this.messages,
      size: waiting.messages.reduce((size, { text }) => size + text.length, before.size),
      request: this.request,
    };
    const commit: Commit = {
      before,
      after,
      turn: { ...this.turn, started, end },
      acquire,
      messages: waiting.messages,
      events,
      closed: before.request && before.request !== after.request ? this.#closed : undefined,
      notesRead: waiting.notes,
      rows: fence ? [...waiting.rows, fence] : waiting.rows,
    };

    const receipt = await this.#core.ask('The journal', this.#journal.commit(commit), this.#core.limits.commitMs);
    if (receipt.refusal) {
      for (const kind of ['events', 'messages', 'rows', 'notes'] as const)
        this.#waiting[kind].unshift(...(waiting[kind] as never[]));
    } else {
      this.#stored = after;
      if (intent?.started) this.started.set(intent.started.id, intent.started.name);
    }
    return receipt;
  }
}
