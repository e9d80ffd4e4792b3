// The platform of the chat channel in test/fixtures/chat, and the people on it.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { Client } from 'ffai-agent/sdk/client';
import { until } from './turns.js';

/** `platform.refuse` may return a `ChatFailure` for a call. `platform.calls` lists those that were taken. */
export async function startPlatform() {
  const platform = { calls: [], refuse: undefined };
  const server = createServer(async (request, response) => {
    const call = { ...(await json(request)), id: randomUUID() };
    const failure = platform.refuse?.(call);
    if (!failure) platform.calls.push(call);
    response.writeHead(failure ? 500 : 200).end(JSON.stringify(failure || { id: call.id }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = { url: `http://127.0.0.1:${server.address().port}` };

  function chatOf(tenant, id, kind) {
    let read = 0;
    const messages = () => platform.calls.filter(({ chat, method }) => chat === id && !['typing', 'update'].includes(method));
    return {
      chat: { tenant, id, kind, address },
      messages,
      /** The next message, replacement or finished stream. */
      next: async () => (await until(() => messages().length > read, 'a message in the chat'), messages()[read++]),
    };
  }

  return Object.assign(platform, {
    group: (tenant) => chatOf(tenant, randomUUID(), 'group'),
    person(baseUrl, tenant, fields) {
      const user = { id: randomUUID(), name: 'Chat user', ...fields };
      const own = chatOf(tenant, user.id, 'personal');
      const post = (what, { chat } = own, url = baseUrl) =>
        new Client({ baseUrl: url }).request('POST', '/api/test-chat', { id: randomUUID(), chat, user, ...what });
      const say = (text, where, more) => post({ kind: 'message', text, ...more }, where);
      return {
        ...own,
        user,
        post,
        say,
        ask: async (text, where = own) => (await say(text, where), (await where.next()).text),
        press: ({ card }, button, more) => post({ kind: 'card', press: { card: card.id, button, ...more } }),
        tap: ({ display: { id, version } }, component, where) =>
          post({ kind: 'display', press: { id, version, component, context: {} } }, where),
      };
    },
    stop: () => server.close().closeAllConnections(),
  });
}

export const codeIn = (text) => /\*\*(\w{4}-\w{4})\*\*/.exec(text)[1];
