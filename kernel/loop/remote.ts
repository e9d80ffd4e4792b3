// Following a turn that runs on another replica. The bus carries its events; the journal has the last word.
import { randomUUID } from 'node:crypto';
import { publicRequest } from '../../sdk/index.ts';
import type { AskedServices, Bus, TurnEvent, TurnRecord } from '../../sdk/index.ts';
import type { Core } from '../core.ts';
import { EventStream, positionOf } from './stream.ts';
import { eventOfRequest, eventsOf, textOf } from './transcript.ts';

const WATCH = 'turn.watch';
const WATCH_EVERY_MS = 1000;

/** Stands for "all that came before the result" when a turn is read from storage, which does not keep event numbers. */
const STORED_POSITION = 1_000_000_000;

interface Watch {
  readonly session: string;
  readonly turn: string;
  readonly after: string;
  readonly replyTo: string;
}

/** Sends a local turn's events to each replica that keeps asking for them. */
export function serveWatchers(bus: Bus, find: (turnId: string, session: string) => EventStream | undefined): () => void {
  const watchers = new Map<string, () => void>();
  return bus.subscribe<Watch>(WATCH, ({ session, turn, after, replyTo }) => {
    watchers.get(replyTo)?.();
    const unsubscribe = find(turn, session)?.subscribe((event, id) => bus.publish(replyTo, { event, id }), after);
    if (!unsubscribe) return;
    const stop = (): void => void [unsubscribe(), clearTimeout(timer), watchers.delete(replyTo)];
    const timer = setTimeout(stop, 3 * WATCH_EVERY_MS).unref();
    watchers.set(replyTo, stop);
  });
}

/** Ends a stream with what was stored of its turn. */
export async function endFromStorage(
  { journal }: AskedServices,
  stream: EventStream,
  session: string,
  { id, from, end }: TurnRecord,
): Promise<EventStream> {
  const stored = await journal.load(session);
  const messages = stored?.messages.slice(from, end!.to) ?? [];
  const request = stored?.request && stored.request.id === end!.result.requestId ? publicRequest(stored.request) : undefined;
  if (stream.ended) return stream;
  stream.reset(
    [
      { type: 'turn_started', turnId: id, model: end!.result.model },
      ...eventsOf(messages),
      ...(request ? [eventOfRequest(request)] : []),
    ],
    STORED_POSITION,
  );
  stream.end({ ...end!.result, text: textOf(messages) }, request);
  return stream;
}

/** A local copy of the turn's events. Lost messages are asked for again, and a turn whose replica died ends from storage. */
export function mirror(core: Core, asked: AskedServices, session: string, turn: string): EventStream {
  const { bus, journal } = asked;
  const stream = new EventStream(turn);
  const replyTo = `turn.events.${randomUUID()}`;
  const watch = (): void => bus.publish(WATCH, { session, turn, after: `${turn}:${stream.count}`, replyTo } satisfies Watch);

  const unsubscribe = bus.subscribe<{ event: TurnEvent; id: string }>(replyTo, ({ event, id }) => {
    const position = positionOf(id, turn);
    if (event.type === 'snapshot' && position > stream.count) stream.reset(event.events, position);
    else if (position !== stream.count + 1) return;
    else if (event.type !== 'result') stream.emit(event);
    else if (event.requestId === undefined) stream.end(event);
    else
      void journal.load(session).then(
        (stored) => stream.end(event, stored?.request && publicRequest(stored.request)),
        () => undefined,
      );
  });

  // It ends from storage only on the second sight of the turn's end, which gives the bus time to bring the rest.
  let ended: TurnRecord | undefined;
  const check = async (): Promise<void> => {
    if (ended) await endFromStorage(asked, stream, session, ended);
    else ended = await journal.findTurn(session, { id: turn });
  };
  const timer = setInterval(() => {
    if (core.stopping) return clearInterval(timer);
    watch();
    check().catch((err: unknown) => core.log.warn({ err, turn }, 'A turn on another replica could not be checked.'));
  }, WATCH_EVERY_MS).unref();
  void stream.done.then(() => [clearInterval(timer), unsubscribe()]);
  watch();
  return stream;
}
