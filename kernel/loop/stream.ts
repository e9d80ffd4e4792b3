import type { Listener, OpenRequest, ResultEvent, TurnEvent, TurnHandle } from '../../sdk/index.ts';

/** How many events can be replayed one by one. A subscriber that is further behind gets a snapshot. */
const REPLAYABLE = 512;

export const positionOf = (eventId: string | undefined, turnId: string): number =>
  eventId?.startsWith(`${turnId}:`) ? Number.parseInt(eventId.slice(turnId.length + 1), 10) || 0 : 0;

/** Adds an event to a snapshot, which joins deltas and leaves progress out. */
function fold(events: TurnEvent[], event: TurnEvent): TurnEvent[] {
  const last = events.at(-1);
  if ((event.type === 'assistant_text' || event.type === 'thinking') && last?.type === event.type) {
    events[events.length - 1] = { type: event.type, text: last.text + event.text };
  } else if (event.type !== 'tool_progress') events.push(event);
  return events;
}

/** A turn's events, numbered, for whoever listens now or comes later. */
export class EventStream implements TurnHandle {
  readonly id: string;
  readonly done: TurnHandle['done'];
  readonly #listeners = new Set<Listener>();
  #folded: TurnEvent[] = [];
  #recent: TurnEvent[] = [];
  #count = 0;
  #ended = false;
  #resolve!: (result: Awaited<TurnHandle['done']>) => void;

  constructor(turnId: string) {
    this.id = turnId;
    this.done = new Promise((resolve) => (this.#resolve = resolve));
  }

  get count(): number {
    return this.#count;
  }

  get ended(): boolean {
    return this.#ended;
  }

  get isFollowed(): boolean {
    return this.#listeners.size > 0;
  }

  emit(event: TurnEvent): void {
    if (this.#ended) return;
    if (this.#recent.push(event) > 2 * REPLAYABLE) this.#recent.splice(0, REPLAYABLE).reduce(fold, this.#folded);
    this.#tell(event, ++this.#count);
  }

  /** Starts again from a snapshot that stands for the events up to `count`. */
  reset(events: TurnEvent[], count: number): void {
    [this.#folded, this.#recent, this.#count] = [[...events], [], count];
    this.#tell({ type: 'snapshot', turnId: this.id, events }, count);
  }

  end(result: ResultEvent, request?: OpenRequest): void {
    this.emit(result);
    this.#ended = true;
    this.#listeners.clear();
    this.#resolve(request ? { ...result, request } : result);
  }

  subscribe(listener: Listener, after?: string): () => void {
    let position = positionOf(after, this.id);
    const first = this.#count - this.#recent.length;
    // The result is always sent, and never inside a snapshot.
    const last = this.#ended ? this.#count - 1 : this.#count;
    if (position < first || position > this.#count) {
      const events = this.#recent.slice(0, last - first).reduce(fold, [...this.#folded]);
      listener({ type: 'snapshot', turnId: this.id, events }, `${this.id}:${(position = last)}`);
    }
    for (let n = Math.min(position, last) + 1; n <= this.#count; n++) listener(this.#recent[n - first - 1]!, `${this.id}:${n}`);
    if (!this.#ended) this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #tell(event: TurnEvent, n: number): void {
    for (const listener of this.#listeners) {
      try {
        listener(event, `${this.id}:${n}`);
      } catch {
        // A turn does not depend on its subscribers.
        this.#listeners.delete(listener);
      }
    }
  }
}
