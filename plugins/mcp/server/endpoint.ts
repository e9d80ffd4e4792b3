// One POST to /mcp. Each gets a server of its own, so any replica can take any of them.
import type { IncomingHttpHeaders } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  SUPPORTED_PROTOCOL_VERSIONS,
  classifyInboundRequest,
  createMcpHandler,
  isJsonContentType,
  type JSONRPCRequest,
} from '@modelcontextprotocol/server';
import { isObject, type JsonObject, type RouteRequest } from 'ffai-agent/sdk';
import { Calls } from './calls.ts';
import { Exchange } from './exchange.ts';
import { MODERN, callServer, wholeServer } from './protocol.ts';
import { Relay } from './relay.ts';
import type { ServerUsed } from './used.ts';
import { sessionIdFor, visitorOf, type Visitor } from './visitor.ts';

/** Whether a call's headers are plainly right. The SDK judges all others, and words the refusal. */
function isPlainCall(headers: IncomingHttpHeaders, { method, params, id }: JsonObject, isModern: boolean): boolean {
  const { accept = '', 'mcp-protocol-version': version } = headers;
  if (method !== 'tools/call' || id === undefined || !isObject(params) || !isJsonContentType(headers['content-type']))
    return false;
  if (!accept.includes('application/json') || !accept.includes('text/event-stream')) return false;
  return isModern
    ? version === MODERN && headers['mcp-method'] === method && headers['mcp-name'] === params.name && params.name !== undefined
    : version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version as string);
}

const cancelling = ({ session }: Visitor, id: unknown): string => `cancel/${session}/${JSON.stringify(id)}`;

export class Endpoint {
  readonly #used: ServerUsed;
  readonly #relay: Relay;
  readonly #calls: Calls;

  constructor(used: ServerUsed) {
    this.#used = used;
    this.#relay = new Relay(used.bus);
    this.#calls = new Calls(used, this.#relay);
  }

  async serve(request: RouteRequest): Promise<void> {
    const { raw, response } = request;
    const body = await request.body<JsonObject>();
    const route = classifyInboundRequest({
      httpMethod: 'POST',
      protocolVersionHeader: raw.headers['mcp-protocol-version'] as string | undefined,
      body,
    });
    const visitor = visitorOf(request, body, route.kind !== 'legacy');
    if (route.kind !== 'reject' && isPlainCall(raw.headers, body, visitor.isModern))
      return this.#call(request, visitor, body as JSONRPCRequest);

    if (route.kind === 'legacy' && route.reason === 'initialize') response.setHeader('mcp-session-id', sessionIdFor(body.params));
    else if (visitor.session) this.#passOn(visitor, body);
    const handler = createMcpHandler(() => wholeServer(this.#used, this.#calls, visitor));
    await toNodeHandler(handler)(raw, response, body);
  }

  stop(): void {
    this.#relay.stop();
  }

  async #call({ response }: RouteRequest, visitor: Visitor, message: JSONRPCRequest): Promise<void> {
    const classification = visitor.isModern ? ({ era: 'modern', revision: MODERN } as const) : ({ era: 'legacy' } as const);
    const exchange = new Exchange(response, classification);
    const cancel = (): void => void exchange.close();
    await callServer(this.#used, this.#calls, visitor).connect(exchange);
    // Hanging up cancels a call only since 2026-07-28. Before that, a notification does.
    if (visitor.isModern) response.once('close', () => response.writableEnded || cancel());
    const stop = visitor.session ? this.#relay.listen(visitor.caller, cancelling(visitor, message.id), cancel) : undefined;
    if (response.destroyed) cancel();
    else exchange.onmessage!(message, { classification });
    await exchange.ended;
    stop?.();
  }

  #passOn(visitor: Visitor, { method, params, id, result }: JsonObject): void {
    if (method === 'notifications/cancelled' && isObject(params))
      this.#relay.tell(visitor.caller, cancelling(visitor, params.requestId));
    else if (method === undefined && typeof id === 'string') this.#relay.tell(visitor.caller, `reply/${id}`, result);
  }
}
