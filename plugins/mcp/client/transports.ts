// The ways to a server. All but stdio go through the egress guard, and each bounds a message while it arrives.
import { SSEClientTransport, StreamableHTTPClientTransport, deserializeMessage } from '@modelcontextprotocol/client';
import type { FetchLike, JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Problem, type Egress } from 'ffai-agent/sdk';
import { WebSocket, type Dispatcher } from 'undici';
import { LIMITS } from './limits.ts';
import type { Server } from './servers.ts';

/** What a server is told of who calls, and the values in it that must not come back. */
export interface Access {
  readonly headers: Record<string, string>;
  readonly env: Record<string, string>;
  readonly values: readonly string[];
  /** The member's OAuth token. */
  readonly token?: string;
}

export const tooLarge = (): Problem =>
  new Problem(502, 'reply_too_large', `Its reply is larger than ${LIMITS.messageBytes / 1024 / 1024} MB.`);

/** A stream that stays open is counted afresh after each event. */
function bounded(isEndless: boolean, fail: (error: Error) => void): TransformStream<Uint8Array, Uint8Array> {
  let bytes = 0;
  return new TransformStream({
    transform(chunk, stream) {
      if ((bytes += chunk.length) > LIMITS.messageBytes) {
        fail(tooLarge());
        throw tooLarge();
      }
      const view = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
      if (isEndless && (view.includes('\n\n') || view.includes('\n\r\n'))) bytes = 0;
      stream.enqueue(chunk);
    },
  });
}

class WebSocketTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #open: () => WebSocket;
  #socket?: WebSocket;

  constructor(url: string, headers: Access['headers'], dispatcher: Dispatcher) {
    this.#open = () => new WebSocket(url, { protocols: 'mcp', headers, dispatcher });
  }

  start(): Promise<void> {
    const socket = (this.#socket = this.#open());
    socket.onclose = () => this.onclose?.();
    socket.onmessage = ({ data }) => {
      try {
        this.onmessage?.(deserializeMessage(String(data)));
      } catch (error) {
        this.onerror?.(error as Error);
      }
    };
    return new Promise((resolve, reject) => {
      socket.onopen = () => resolve();
      socket.onerror = () =>
        reject(new Error('The WebSocket did not open. Check the address, the credential and FFAI_EGRESS_ALLOW.'));
    });
  }

  send = async (message: JSONRPCMessage): Promise<void> => this.#socket!.send(JSON.stringify(message));
  close = async (): Promise<void> => this.#socket?.close();
}

export function transportFor(egress: Egress, server: Server, { headers, env }: Access, fail: (error: Error) => void): Transport {
  const { url, transport, command, args } = server.definition;
  if (command !== undefined)
    return new StdioClientTransport({
      command,
      args,
      env,
      cwd: server.plugin?.folder,
      stderr: 'ignore',
      maxBufferSize: LIMITS.messageBytes,
    });
  const address = new URL(url!);
  const isPrivate = server.plugin?.isGranted(`private:${address.host}`);
  if (address.protocol.startsWith('ws'))
    return new WebSocketTransport(url!, headers, isPrivate ? egress.unguarded() : egress.dispatcher);

  // The transports follow a redirect themselves, and only within the origin.
  const fetch: FetchLike = async (to, init) => {
    const response = await egress[isPrivate ? 'fetchAnywhere' : 'fetch'](String(to), { ...init, redirect: 'manual' } as never);
    const isEndless = init?.method !== 'POST' && /^text\/event-stream/i.test(response.headers.get('content-type') ?? '');
    const body = (response.body as ReadableStream<Uint8Array> | null)?.pipeThrough(bounded(isEndless, fail));
    return new Response(body, { status: response.status, headers: [...response.headers] });
  };
  const options = { fetch, requestInit: { headers } };
  if (transport === 'sse') return new SSEClientTransport(address, options);
  // The server chooses the delay, and none would be a busy loop.
  return new StreamableHTTPClientTransport(address, {
    ...options,
    reconnectionScheduler: (reconnect, ms) => void setTimeout(reconnect, Math.max(ms, 250)).unref(),
  });
}
