// MCP servers for the client to call: ones made with the official server package, and a bare one that can misbehave.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json, text } from 'node:stream/consumers';

export const said = (words) => ({ content: [{ type: 'text', text: words }] });
export const toolNamed = (name, more) => ({ name, description: `Does ${name}.`, inputSchema: { type: 'object' }, ...more });

const running = new Set();
export const stopUpstreams = () => Promise.all([...running].map(({ stop }) => stop()));

export async function listen(handle, host = '127.0.0.1') {
  const server = createServer(handle).listen(0, host);
  await once(server, 'listening');
  const origin = `http://${host}:${server.address().port}`;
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
    initialize: () => ({
      protocolVersion: '2025-11-25',
      capabilities: { tools: {} },
      serverInfo: { name: 'bare', version: '1' },
    }),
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
      response
        .writeHead(200, { 'content-type': 'application/json', 'mcp-session-id': session })
        .end(JSON.stringify({ jsonrpc: '2.0', id, result }));
  });
  return Object.assign(up, listening);
}

/** Speaks 2026-07-28. `register` fills in the server, which is made for each request. */
export async function modernUpstream(register) {
  const [{ McpServer, createMcpHandler }, { toNodeHandler }] = await Promise.all([
    import('@modelcontextprotocol/server'),
    import('@modelcontextprotocol/node'),
  ]);
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'modern', version: '1' });
    register(server);
    return server;
  });
  return { ...(await listen(toNodeHandler(handler))), notify: handler.notify };
}

/** One tool, `echo`, over the older SSE transport at /sse and over WebSocket at /ws. */
export async function olderUpstream() {
  const { WebSocketServer } = await import('ws');
  const headers = [];
  const replyTo = ({ id, method, params }) =>
    id !== undefined &&
    JSON.stringify({
      jsonrpc: '2.0',
      id,
      result: {
        initialize: { protocolVersion: '2024-11-05', capabilities: { tools: {} }, serverInfo: { name: 'older', version: '1' } },
        'tools/list': { tools: [toolNamed('echo')] },
        'tools/call': said('x'.repeat(params?.arguments?.size ?? 1)),
        ping: {},
      }[method],
    });
  const streams = [];
  const up = await listen(async (request, response) => {
    headers.push(request.headers);
    if (request.method === 'GET')
      return response
        .writeHead(200, { 'content-type': 'text/event-stream' })
        .write(`event: endpoint\ndata: /${streams.push(response) - 1}\n\n`);
    const reply = replyTo(await json(request));
    response.writeHead(202).end();
    if (reply) streams[request.url.slice(1)].write(`data: ${reply}\n\n`);
  });
  new WebSocketServer({ server: up.server }).on('connection', (socket, request) => {
    headers.push(request.headers);
    socket
      .on('error', () => {})
      .on('message', (data) => [replyTo(JSON.parse(data))].filter(Boolean).forEach((reply) => socket.send(reply)));
  });
  return { ...up, headers };
}

/** A bare upstream that is its own authorisation server. `tokens` holds the access tokens that it accepts. */
export async function protectedUpstream(...terms) {
  const up = Object.assign(await bareUpstream(...terms), { tokens: new Set(), grants: [] });
  up.guard = async (request, response) => {
    const { origin, url } = up;
    const { pathname, searchParams } = new URL(request.url, origin);
    const send = (body) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (pathname.includes('oauth-protected-resource')) return send({ resource: url, authorization_servers: [origin] });
    if (pathname.includes('oauth-authorization-server'))
      return send({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ['code'],
      });
    if (pathname === '/register') return send({ ...(await json(request)), client_id: 'registered' });
    if (pathname === '/authorize')
      return response
        .writeHead(302, { location: `${searchParams.get('redirect_uri')}?code=c&state=${searchParams.get('state')}` })
        .end();
    if (pathname === '/token') {
      const token = `opaque${up.grants.push(Object.fromEntries(new URLSearchParams(await text(request))))}value`;
      up.tokens.add(token);
      return send({ access_token: token, token_type: 'Bearer', refresh_token: `renew-${token}` });
    }
    if (!up.tokens.has(request.headers.authorization?.slice('Bearer '.length))) return response.writeHead(401).end();
  };
  return up;
}

/** Does what a member's browser does to connect, and returns the reply to the last step that it reached. */
export async function signIn(lab, { key }, server) {
  const get = (url, headers) => fetch(url, { redirect: 'manual', headers });
  const authorization = `Bearer ${key}`;
  const begun = await get(`${lab.server.url}/api/me/connections/mcp.${server}/begin`, { authorization });
  if (begun.status !== 303) return begun;
  const back = await get(begun.headers.get('location'));
  return get(back.headers.get('location'), { authorization, cookie: begun.headers.get('set-cookie').split(';')[0] });
}
