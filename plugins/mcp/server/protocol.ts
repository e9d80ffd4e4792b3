// What the server offers, as the SDK's handlers.
import { createRequire } from 'node:module';
import { ProtocolError, ProtocolErrorCode, SUPPORTED_PROTOCOL_VERSIONS, Server } from '@modelcontextprotocol/server';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/server/validators/ajv';
import { isProblem } from 'ffai-agent/sdk';
import type { Calls } from './calls.ts';
import { listingOf } from './listing.ts';
import { getPrompt, listPrompts } from './prompts.ts';
import { CHANNEL, RESULT_TOOL, type ServerUsed } from './used.ts';
import type { Visitor } from './visitor.ts';

export const MODERN = '2026-07-28';

const { version } = createRequire(import.meta.url)('ffai-agent/package.json') as { version: string };
const INFO = { name: 'ffai-agent', title: 'FFAI Agent', version };
const PRIVATE = { ttlMs: 60_000, cacheScope: 'private' } as const;

const OPTIONS = {
  capabilities: { tools: {}, prompts: {} },
  supportedProtocolVersions: [...SUPPORTED_PROTOCOL_VERSIONS, MODERN],
  cacheHints: { 'tools/list': PRIVATE, 'prompts/list': PRIVATE },
  jsonSchemaValidator: new AjvJsonSchemaValidator(),
  instructions: `These tools act as one member of an organisation, and each call is audited. A call that changes something may wait for the member to confirm it. Then show them the link that it returns, and get the outcome from ${RESULT_TOOL}.`,
};

/** The SDK would send the client any error's text. */
function hiding({ log, redaction }: ServerUsed): (err: unknown) => never {
  return (err) => {
    if (err instanceof ProtocolError) throw err;
    if (!isProblem(err)) log.error({ err }, 'An MCP request failed.');
    throw new ProtocolError(
      ProtocolErrorCode.InternalError,
      isProblem(err) ? redaction.text(err.message) : 'The server could not handle this request. Its log has the cause.',
    );
  };
}

export function callServer(used: ServerUsed, calls: Calls, visitor: Visitor): Server {
  const server = new Server(INFO, OPTIONS);
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
    calls
      .serve({ visitor, context: mcpReq, transport: server.transport! }, params.name, params.arguments ?? {})
      .catch(hiding(used)),
  );
  return server;
}

export function wholeServer(used: ServerUsed, calls: Calls, visitor: Visitor): Server {
  const [server, { caller }, hide] = [callServer(used, calls, visitor), visitor, hiding(used)];
  server.setRequestHandler('tools/list', () =>
    used.tools
      .list(caller, CHANNEL)
      .then((tools) => ({ tools: listingOf(tools) }))
      .catch(hide),
  );
  server.setRequestHandler('prompts/list', () => listPrompts(used, caller).catch(hide));
  server.setRequestHandler('prompts/get', ({ params }) => getPrompt(used, caller, params.name, params.arguments).catch(hide));
  return server;
}
