import type { ServerResponse } from 'node:http';
import type { TurnHandle } from 'ffai-agent/sdk';

/** Well inside the minute after which proxies cut a silent stream. */
const HEARTBEAT_MS = 10_000;
/** Past this a client is sent nothing more until it has caught up. It then gets what it missed, or a snapshot. */
const MOST_BUFFERED = 1024 * 1024;
const CATCH_UP_MS = 60_000;

/** Sends a turn's events until it ends or the client leaves. The turn goes on either way. */
export function streamTurn(response: ServerResponse, turn: TurnHandle, after?: string): void {
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'x-accel-buffering': 'no' });
  if (response.destroyed) return;
  let unsent = '';
  let lastId = after;
  let state: 'following' | 'behind' | 'ended' = 'following';
  let flushing: NodeJS.Immediate | undefined;
  let patience: NodeJS.Timeout | undefined;
  let unsubscribe: () => void;
  const heartbeat = setInterval(() => state === 'following' && response.write(': heartbeat\n\n'), HEARTBEAT_MS);

  /** Events of one pass of the event loop share a write. */
  function flush(): void {
    const text = unsent;
    [unsent, flushing] = ['', undefined];
    if (state !== 'following') patience = setTimeout(() => response.destroy(), CATCH_UP_MS);
    if (state === 'ended') return void response.end(text);
    const hasRoom = response.write(text);
    if (state === 'following') return;
    unsubscribe();
    if (hasRoom) follow();
    else response.once('drain', follow);
  }

  function follow(): void {
    clearTimeout(patience);
    state = 'following';
    unsubscribe = turn.subscribe((event, id) => {
      if (state !== 'following') return;
      unsent += `id: ${id}\ndata: ${JSON.stringify(event)}\n\n`;
      lastId = id;
      if (event.type === 'result') state = 'ended';
      else if (response.writableLength + unsent.length > MOST_BUFFERED) state = 'behind';
      flushing ??= setImmediate(flush);
    }, lastId);
  }

  response.once('close', () => {
    clearInterval(heartbeat);
    clearTimeout(patience);
    clearImmediate(flushing);
    unsubscribe();
  });
  follow();
  if (!flushing) response.write(': joined\n\n');
}
