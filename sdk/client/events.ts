import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { TurnEvent } from '../../schemas/types/event.ts';
import { ApiError } from './transport.ts';

/** With these pauses it outlasts a server's restart, or a dead replica's lease. */
const MOST_RECONNECTS = 10;
const pauseMs = (failures: number): number => Math.min(100 * 2 ** failures, 5000);

/** Yields a turn's events up to its result. `connect` is given the last id that was seen, to resume after. */
export async function* followTurn(
  connect: (lastId: string | undefined) => Promise<Response>,
  lastId: string | undefined,
  signal?: AbortSignal,
): AsyncGenerator<TurnEvent> {
  for (let failures = 0; ; failures++) {
    try {
      const response = await connect(lastId);
      if (response.status === 204) return;
      const reader = response.body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
      try {
        for (let frame = await reader.read(); !frame.done; frame = await reader.read()) {
          const event = JSON.parse(frame.value.data) as TurnEvent;
          [lastId, failures] = [frame.value.id, 0];
          yield event;
          if (event.type === 'result') return;
        }
      } finally {
        reader.cancel().catch(() => undefined);
      }
      throw new Error('The connection closed before the turn ended.');
    } catch (error) {
      // Without an id there is no telling whether the turn began, and sending the message again could double it.
      const isFinal = lastId === undefined || signal?.aborted || (error instanceof ApiError && error.status < 500);
      if (isFinal || failures >= MOST_RECONNECTS) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, pauseMs(failures)));
  }
}
