// Clients of /mcp: both generations of the SDK's, and plain requests.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OlderTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';

export const [OLDER, NEWER] = ['2025-11-25', '2026-07-28'];

export const textOf = ({ content }) => content.map(({ text }) => text).join('');
export const requestOf = ({ _meta }) => _meta?.['ffai/request'];
export const codeOf = ({ _meta }) => _meta?.['ffai/error']?.code;

/** Gives a function that connects the 1.x client for OLDER, and the 2.x one for NEWER. With `elicit` it takes requests for input. */
export function useGate(lab) {
  const open = [];
  afterEach(() => Promise.all(open.splice(0).map((client) => client.close())));
  return async (revision, { member = lab.member, name = 'Test client', elicit, modes = { form: {} }, fetch } = {}) => {
    const isOlder = revision === OLDER;
    const options = { capabilities: elicit ? { elicitation: modes } : {}, versionNegotiation: { mode: 'auto' } };
    const client = new (isOlder ? OlderClient : Client)({ name, version: '1.0.0' }, options);
    if (elicit) client.setRequestHandler(isOlder ? ElicitRequestSchema : 'elicitation/create', ({ params }) => elicit(params));
    const requestInit = { headers: { authorization: `Bearer ${member.key}` } };
    open.push(client);
    await client.connect(
      new (isOlder ? OlderTransport : StreamableHTTPClientTransport)(new URL('/mcp', lab.server.url), { requestInit, fetch }),
    );
    client.call = (tool, input = {}, terms) =>
      client.callTool({ name: tool, arguments: input }, ...(isOlder ? [undefined, terms] : [terms]));
    return client;
  };
}

/** One call at 2026-07-28, for what the SDK's client would not send. */
export async function postCall(url, { key }, params, headers) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': NEWER,
    'io.modelcontextprotocol/clientCapabilities': { elicitation: {} },
  };
  const reply = await fetch(`${url}/mcp`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${key}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      'mcp-protocol-version': NEWER,
      'mcp-method': 'tools/call',
      'mcp-name': params.name,
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { ...params, _meta } }),
  });
  return { status: reply.status, ...(await reply.json()) };
}
