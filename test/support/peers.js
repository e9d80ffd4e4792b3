// Real servers on loopback for the product to talk to.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';

export async function startMailServer() {
  const messages = [];
  const onData = (stream, { envelope }, done) =>
    simpleParser(stream).then(
      (mail) => done(null, void messages.push({ ...mail, to: envelope.rcptTo.map(({ address }) => address) })),
      done,
    );
  const server = new SMTPServer({
    authOptional: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 100,
    onData,
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    messages,
    env: { FFAI_SMTP_URL: `smtp://127.0.0.1:${server.server.address().port}`, FFAI_MAIL_FROM: 'agent@example.com' },
    stop: () => server.close(),
  };
}

/** It answers with each of `statuses` in turn, and then with 200. */
export async function startWebhook() {
  const hook = { posts: [], statuses: [] };
  const server = createServer(async (request, response) => {
    const [body, status] = [await text(request), hook.statuses.shift() ?? 200];
    if (status === 200) hook.posts.push({ headers: request.headers, body });
    response.writeHead(status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(hook, {
    url: `http://127.0.0.1:${server.address().port}/hook`,
    stop: () => server.close().closeAllConnections(),
  });
}

/** Starts a peer before the suite's server, and adds what it asks for to that server's environment. */
export function usePeer(start, env = {}) {
  const peer = {};
  before(async () => Object.assign(env, Object.assign(peer, await start()).env));
  after(() => peer.stop());
  return peer;
}

export async function signInWith(url, link) {
  const response = await fetch(`${url}/api/sign-in`, {
    method: 'POST',
    body: JSON.stringify({ token: /#link=(\S+)/.exec(link)?.[1] ?? link }),
  });
  const cookie = response.headers.get('set-cookie')?.split(';')[0];
  return { status: response.status, cookie, me: () => fetch(`${url}/api/me`, { headers: { cookie } }) };
}

/** It records each request, and answers with the JSON that the function given to `answerWith` returns for it. */
export async function startApi() {
  const api = { requests: [], answer: () => ({}), answerWith: (answer) => (api.answer = answer) };
  const server = createServer(async (request, response) => {
    const seen = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
    api.requests.push(seen);
    response.setHeader('content-type', 'application/json').end(JSON.stringify(await api.answer(seen, response)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(api, { host: `127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() });
}
