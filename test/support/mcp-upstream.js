// MCP servers for the client to call: ones made with the official server package, and a bare one that can misbehave.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const said = (text) => ({ content: [{ type: 'text', text }] });
export const toolNamed = (name, more) => ({ name, description: `Does ${name}.`, inputSchema: { type: 'object' }, ...more });

const running = new Set();
export const stopUpstreams = () => Promise.all([...running].map(({ stop }) => stop()));

export async function listen(handle, port = 0) {
  const server = createServer(handle).listen(port, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const made = {
    server,
    origin,
    url: `${origin}/mcp`,
    stop() {
      running.delete(made);
      server.close().closeAllConnections();
    },
  };
  running.add(made);
  return made;
}

/**
 * Speaks 2025-11-25 with sessions. `on[method]` returns a result, or nothing after it has taken over the response.
 * `seen` lists the requests that a live session received.
 */
export async function bareUpstream(tools = [toolNamed('echo')], on = {}) {
  const up = { tools, on, seen: [], sessions: new Set(), opened: 0 };
  up.calls = () => up.seen.filter(({ method }) => method === 'tools/call');
  const usual = {
    initialize: () => ({ protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'bare', version: '1' } }),
    ping: () => ({}),
    'tools/list': () => ({ tools: up.tools }),
    'tools/call': ({ name, arguments: input }) => said(`${name} ${JSON.stringify(input)}`),
  };
  const listening = await listen(async (request, response) => {
    if (await up.guard?.(request, response)) return;
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    const session = method === 'initialize' ? `session-${++up.opened}` : request.headers['mcp-session-id'];
    if (method === 'initialize') up.sessions.add(session);
    if (!up.sessions.has(session)) return response.writeHead(session ? 404 : 400).end();
    up.seen.push({ method, params, session, headers: request.headers });
    if (id === undefined) return response.writeHead(202).end();
    const result = await (up.on[method] ?? usual[method])(params, { request, response, id });
    if (result)
      response.writeHead(200, { 'content-type': 'application/json', 'mcp-session-id': session }).end(JSON.stringify({ jsonrpc: '2.0', id, result }));
  });
  return Object.assign(up, listening);
}
