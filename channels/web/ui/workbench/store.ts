// One session as this tab knows it: what is stored, and the turn that runs, whoever started it.
import type { MessageItem, NewMessage, SessionItem, Transcript, TurnEnding, TurnEvent } from 'ffai-agent/sdk/client';
import { api, hasStatus, reloadAll } from 'ffai-agent/sdk/ui';
import { exchangesOf, withEvent, type Entry, type Exchange, type Said } from './exchanges.ts';

/** However fast events come, the page is drawn at most this often. */
const DRAW_MS = 30;
/** For a turn that began on another device, or that a note woke. */
const LOOK_MS = 5000;

export interface View {
  /** Absent until the first message is stored. */
  session?: SessionItem;
  exchanges: Exchange[];
  /** How many exchanges have been loaded above those that were shown first. */
  above: number;
  hasEarlier: boolean;
  isLoading: boolean;
  isRunning: boolean;
  revision: number;
  problem?: unknown;
}

/** A version 4 UUID. `crypto.randomUUID` is missing on a page that is served over plain HTTP from another machine. */
export const newId = (): string =>
  'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, () => (crypto.getRandomValues(new Uint8Array(1))[0]! % 16).toString(16));

/** The page then asks the member to sign in, and has their draft when they have. */
const noticeSignOut = (error: unknown): undefined => void (hasStatus(error, 401) && location.reload());

async function* startingWith(first: TurnEvent, rest: AsyncGenerator<TurnEvent>): AsyncGenerator<TurnEvent> {
  yield first;
  yield* rest;
}

export class SessionStore {
  readonly id: string;
  view: View;
  #exists: boolean;
  #stored: { messages: MessageItem[]; endings: TurnEnding[] } = { messages: [], endings: [] };
  /** By turn. The transcript does not hold them. */
  #failovers = new Map<string, Entry[]>();
  #changed: (() => void) | undefined;
  #isDrawDue = false;
  #tabs: BroadcastChannel | undefined;
  /** Aborted when something newer takes over, so that only one thing at a time changes the view. */
  #task = new AbortController();

  constructor(id: string, isNew: boolean) {
    this.id = id;
    this.#exists = !isNew;
    this.view = { exchanges: [], above: 0, hasEarlier: false, isLoading: !isNew, isRunning: false, revision: 0 };
  }

  readonly subscribe = (changed: () => void): (() => void) => {
    const look = (): void => void (document.hidden || this.#look());
    const [timer, leaving] = [setInterval(look, LOOK_MS), new AbortController()];
    for (const event of ['focus', 'online', 'visibilitychange']) addEventListener(event, look, leaving);
    this.#changed = changed;
    this.#tabs = Object.assign(new BroadcastChannel(`ffai.session.${this.id}`), {
      onmessage: () => ((this.#exists = true), void this.#look()),
    });
    if (this.#exists) void this.load();
    return () => {
      clearInterval(timer);
      this.#tabs!.close();
      this.#tabs = undefined;
      for (const controller of [leaving, this.#task]) controller.abort();
    };
  };

  /** Shows what is stored, and joins the turn if one runs. */
  async load(problem?: unknown): Promise<void> {
    if (!this.#tabs) return;
    const signal = this.#takeOver();
    try {
      const { session, ...latest } = await api.request<Transcript>('GET', `/api/sessions/${this.id}/transcript`, undefined, {
        signal,
      });
      const first = latest.messages[0]?.seq ?? 1;
      // What was loaded before is kept, unless there would be a gap after it.
      const last = this.#stored.messages.at(-1);
      const isJoined =
        last !== undefined && last.seq + (last.content[0]?.type === 'tool_result' ? last.content.length : 1) >= first;
      const kept = isJoined ? this.#stored : { messages: [], endings: [] };
      const { running } = session;
      const live = running
        ? latest.messages.findIndex(
            ({ seq, role, kind }) => seq > running.from && (role === 'assistant' || kind === 'compaction'),
          )
        : -1;
      this.#stored = {
        messages: [
          ...kept.messages.filter(({ seq }) => seq < first),
          ...(live < 0 ? latest.messages : latest.messages.slice(0, live)),
        ],
        endings: [...kept.endings.filter(({ to }) => to < first), ...latest.endings],
      };
      this.#show({
        session,
        problem,
        isLoading: false,
        isRunning: !!running,
        revision: this.view.revision + 1,
        ...(!isJoined && { above: 0 }),
      });
      if (running) await this.#follow(api.join(this.id, { turnId: running.turnId, signal }), signal);
    } catch (error) {
      if (!signal.aborted) this.#set({ isLoading: false, isRunning: false, problem: error });
    }
  }

  async loadEarlier(): Promise<void> {
    const before = this.#stored.messages[0]!.seq;
    const { messages, endings } = await api.request<Transcript>('GET', `/api/sessions/${this.id}/transcript?before=${before}`);
    if (this.#stored.messages[0]!.seq !== before) return;
    const count = exchangesOf(this.#stored.messages, []).length;
    this.#stored = {
      messages: [...messages, ...this.#stored.messages],
      endings: [...endings.filter(({ to }) => to < before), ...this.#stored.endings],
    };
    const stored = this.#exchanges();
    const added = stored.length - count;
    // The first exchange may have gained its start, and the last may be live.
    const renewed = Number(count > 1 || !this.view.isRunning);
    const exchanges = [...stored.slice(0, added + renewed), ...this.view.exchanges.slice(renewed)];
    this.#set({ exchanges, above: this.view.above + added, hasEarlier: messages[0]!.seq > 1 });
  }

  /** Rejects if the message was not taken. The key makes it safe to send again after a lost connection. */
  async send(message: NewMessage, said: Said, idempotencyKey: string): Promise<void> {
    const [{ exchanges, session }, signal, reading] = [this.view, this.#takeOver(), new AbortController()];
    const sent: Exchange = { said, entries: [], endings: [] };
    this.#set({
      exchanges: [...exchanges, sent],
      isRunning: true,
      problem: undefined,
      session: session && { ...session, request: undefined },
    });
    // Nothing aborts the request until the server has answered, not even leaving the page.
    const events = api.stream(this.id, message, { signal: reading.signal, idempotencyKey });
    const first = await events.next().catch((error: unknown) => {
      this.#set({ exchanges: this.view.exchanges.filter((exchange) => exchange !== sent), session, isRunning: false });
      noticeSignOut(error);
      if (this.#exists && !hasStatus(error, 401)) void this.load();
      throw error;
    });
    if (signal.aborted) {
      reading.abort();
      this.#begun();
      return;
    }
    signal.addEventListener('abort', () => reading.abort());
    void this.#follow(startingWith(first.value as TurnEvent, events), signal);
  }

  /** Shows a turn that something else on the page has started, such as an answer. */
  readonly follow = (events?: AsyncGenerator<TurnEvent>): void => {
    if (!events) return void this.load();
    this.#follow(events, this.#takeOver()).catch((error: unknown) => this.load(error));
  };

  #takeOver(): AbortSignal {
    this.#task.abort();
    return (this.#task = new AbortController()).signal;
  }

  /** Rejects only before the first event. Afterwards the stored transcript is the judge of what happened. */
  async #follow(events: AsyncGenerator<TurnEvent>, signal: AbortSignal): Promise<void> {
    const { session, exchanges: shown } = this.view;
    const before = shown.at(-1) ?? { entries: [], endings: [] };
    let [entries, hasBegun] = [before.entries, false];
    this.#set({ isRunning: true, problem: undefined, session: session && { ...session, request: undefined } });
    try {
      for await (const event of events) {
        if (signal.aborted) return;
        if (!hasBegun) this.#begun();
        hasBegun = true;
        entries = event.type === 'snapshot' ? event.events.reduce(withEvent, before.entries) : withEvent(entries, event);
        const revision = this.view.revision + Number(['tool_result', 'snapshot', 'subagent_started'].includes(event.type));
        if (event.type === 'result')
          this.#failovers.set(
            event.turnId,
            entries.slice(before.entries.length).filter(({ kind }) => kind === 'failover'),
          );
        this.#set({ exchanges: [...this.view.exchanges.slice(0, -1), { ...before, entries }], revision }, DRAW_MS);
      }
    } catch (error) {
      if (!hasBegun && !signal.aborted) throw error;
    }
    if (signal.aborted) return;
    void reloadAll();
    void this.load();
  }

  #begun(): void {
    this.#exists = true;
    const tabs = new BroadcastChannel(`ffai.session.${this.id}`);
    tabs.postMessage('');
    tabs.close();
  }

  async #look(): Promise<void> {
    const { isRunning, isLoading, session, problem } = this.view;
    if (!this.#exists || isRunning || isLoading || hasStatus(problem, 404)) return;
    const now = await api.session(this.id).catch(noticeSignOut);
    if (now && !this.view.isRunning && (now.running || now.updatedAt !== session?.updatedAt || problem instanceof TypeError)) {
      // Whatever else was read while the server was away has failed too.
      if (problem) void reloadAll();
      await this.load();
    }
  }

  #exchanges(): Exchange[] {
    return exchangesOf(this.#stored.messages, this.#stored.endings).map((exchange) => ({
      ...exchange,
      entries: [...exchange.endings.flatMap(({ turnId }) => this.#failovers.get(turnId) ?? []), ...exchange.entries],
    }));
  }

  #show(fields: Partial<View>): void {
    this.#set({ ...fields, exchanges: this.#exchanges(), hasEarlier: (this.#stored.messages[0]?.seq ?? 1) > 1 });
  }

  #set(fields: Partial<View>, waitMs = 0): void {
    this.view = { ...this.view, ...fields };
    if (waitMs === 0) return this.#changed?.();
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    setTimeout(() => ((this.#isDrawDue = false), this.#changed?.()), waitMs);
  }
}
