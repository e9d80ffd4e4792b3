import type { ServerResponse } from 'node:http';
import { PerRequestHTTPServerTransport, type JSONRPCMessage, type MessageClassification } from '@modelcontextprotocol/server';

/** Shorter than the idle time of the usual proxies. */
const KEEP_ALIVE_MS = 15_000;
const MOST_BUFFERED_BYTES = 1_000_000;

/**
 * Carries one call on Node's own response: as JSON, or as a stream once anything comes before the result. The SDK's
 * transports go through web streams, which cost more than the governed call does.
 */
export class Exchange extends PerRequestHTTPServerTransport {
  /** Resolves when the response has been sent, or given up. */
  readonly ended: Promise<void>;
  readonly #response: ServerResponse;
  readonly #keepAlive = setInterval(() => this.#stream(': waiting\n\n'), KEEP_ALIVE_MS);
  #end!: () => void;

  constructor(response: ServerResponse, classification: MessageClassification) {
    super({ classification });
    this.#response = response;
    this.ended = new Promise((resolve) => (this.#end = resolve));
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    const [response, json, isLast] = [this.#response, JSON.stringify(message), !('method' in message)];
    if (isLast && !response.headersSent)
      response.writeHead(200, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(json) }).end(json);
    // A client that does not read loses progress, and nothing else.
    else if ('id' in message || response.writableLength < MOST_BUFFERED_BYTES) this.#stream(`event: message\ndata: ${json}\n\n`);
    if (isLast) this.#finish();
  }

  /** Cancels the call. */
  override close(): Promise<void> {
    this.#finish();
    return super.close();
  }

  #finish(): void {
    clearInterval(this.#keepAlive);
    if (!this.#response.writableEnded) {
      this.#stream('');
      this.#response.end();
    }
    this.#end();
  }

  #stream(text: string): void {
    const response = this.#response;
    if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' });
    if (!response.writableEnded && !response.destroyed) response.write(text);
  }
}
