import type { ServerResponse } from 'node:http';
import {
  SERVER_INFO_META_KEY,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type Notification,
  type ProtocolError,
  type RequestId,
  type Result,
} from '@modelcontextprotocol/server';
import type { JsonObject } from 'ffai-agent/sdk';
import type { Line } from './line.ts';
import { INFO } from './protocol.ts';
import type { Visitor } from './visitor.ts';

/** Shorter than the idle time of the usual proxies. */
const KEEP_ALIVE_MS = 15_000;
const MOST_BUFFERED_BYTES = 1_000_000;

/**
 * Carries one call on Node's own response: as JSON, or as a stream once anything comes before the result. The SDK would
 * make a server, a web request and web streams for it, which cost as much as the governed call does.
 */
export class Exchange implements Line {
  readonly visitor: Visitor;
  readonly progressToken: Line['progressToken'];
  readonly requestState: string | undefined;
  readonly inputResponses: JsonObject | undefined;
  readonly signal: AbortSignal;
  readonly #id: RequestId;
  readonly #response: ServerResponse;
  readonly #controller = new AbortController();
  readonly #keepAlive = setInterval(() => this.#stream(': waiting\n\n'), KEEP_ALIVE_MS);

  constructor(visitor: Visitor, { id, params = {} }: JSONRPCRequest) {
    this.visitor = visitor;
    this.progressToken = params._meta?.progressToken;
    this.requestState = params.requestState as string | undefined;
    this.inputResponses = params.inputResponses as JsonObject | undefined;
    this.signal = this.#controller.signal;
    this.#id = id;
    this.#response = visitor.response;
  }

  readonly cancel = (): void => {
    if (this.#response.writableEnded) return;
    this.#controller.abort();
    this.#end();
  };

  send(message: Notification & { id?: string }): void {
    // A client that does not read loses progress, and nothing else.
    if (message.id !== undefined || this.#response.writableLength < MOST_BUFFERED_BYTES)
      this.#stream(frameOf(JSON.stringify({ jsonrpc: '2.0', ...message })));
  }

  succeed(plain: Result): void {
    const result = this.visitor.isModern
      ? { resultType: 'complete', ...plain, _meta: { ...plain._meta, [SERVER_INFO_META_KEY]: INFO } }
      : plain;
    this.#reply({ jsonrpc: '2.0', id: this.#id, result });
  }

  fail({ code, message }: ProtocolError): void {
    this.#reply({ jsonrpc: '2.0', id: this.#id, error: { code, message } });
  }

  #reply(message: JSONRPCMessage): void {
    const [response, json] = [this.#response, JSON.stringify(message)];
    if (response.headersSent) this.#stream(frameOf(json));
    else response.writeHead(200, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(json) }).end(json);
    this.#end();
  }

  #end(): void {
    clearInterval(this.#keepAlive);
    if (this.#response.writableEnded) return;
    this.#stream('');
    this.#response.end();
  }

  #stream(text: string): void {
    const response = this.#response;
    if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' });
    if (!response.writableEnded && !response.destroyed) response.write(text);
  }
}

const frameOf = (json: string): string => `event: message\ndata: ${json}\n\n`;
