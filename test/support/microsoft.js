// A stand-in on loopback for Microsoft's key, token and connector services, and for the people who write in Teams.
// It holds a bot to the documented rules on size, rate and streaming, and lists each breach in `refused`.
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as textOf } from 'node:stream/consumers';
import { SignJWT, exportJWK, generateKeyPair } from 'jose';

const ISSUER = 'https://api.botframework.com';
const [MOST_BYTES, MOST_STATUS_CHARS] = [100 * 1024, 1000];
/** Each is a count and its seconds. */
const RATES = {
  chat: [
    [7, 1],
    [8, 2],
    [60, 30],
    [1800, 3600],
  ],
  tenant: [[50, 1]],
};

const refusal = (status, code, message, headers) => ({ status, headers, body: { error: { code, message } } });
const noStream = (message) => refusal(403, 'ContentStreamNotAllowed', message);

/** Every object in a card, however deep. */
export const partsOf = (value) => (value && typeof value === 'object' ? [value, ...Object.values(value).flatMap(partsOf)] : []);
export const cardIn = (message) => message.attachments?.[0].content;
export const actionsIn = (card) => partsOf(card).filter(({ type }) => type?.startsWith('Action.'));

/** What a person reads in a message or on its card. */
export const wordsIn = (message) =>
  message.text ??
  partsOf(cardIn(message))
    .flatMap(
      ({ type, inlines, text, title }) =>
        inlines?.map((run) => run.text).join('') ?? (type === 'TextBlock' ? text : (title ?? [])),
    )
    .join('\n');

export async function startMicrosoft(host = '127.0.0.1') {
  const [appId, secret, appTenant] = [randomUUID(), randomBytes(20).toString('hex'), randomUUID()];
  const [pair, chats, tokens, files, sentAt] = [await generateKeyPair('RS256'), new Map(), new Set(), new Map(), new Map()];
  const jwk = await exportJWK(pair.publicKey);
  const keys = [
    { ...jwk, kid: 'teams', use: 'sig', endorsements: ['msteams', 'webchat'] },
    { ...jwk, kid: 'other', use: 'sig', endorsements: ['webchat'] },
  ];
  let ids = 1_800_000_000_000;

  const microsoft = {
    appId,
    secret,
    /** Each request as `METHOD PATH`. */
    requests: [],
    refused: [],
    streamMs: 120_000,
    revokeTokens: () => tokens.clear(),
  };

  /** `messages` is what people see. `failures` are statuses to answer the next sends with. */
  function chatOf(id, type, tenant) {
    if (!chats.has(id)) chats.set(id, { id, type, tenant, messages: [], updates: [], typing: 0, failures: [] });
    return chats.get(id);
  }

  function isTooFast(key, rates) {
    const [times, now] = [sentAt.get(key) ?? sentAt.set(key, []).get(key), performance.now()];
    if (rates.some(([count, seconds]) => now - times.at(-count) < seconds * 1000)) return true;
    times.push(now);
  }

  function stream(chat, activity, { streamId, streamType, streamSequence }) {
    const [now, open, isFinal] = [performance.now(), chat.stream, streamType === 'final'];
    if (chat.type !== 'personal' || chat.refusesStreams) return noStream('Content stream is not allowed');
    if (activity.type !== (isFinal ? 'message' : 'typing') || !activity.text)
      return refusal(400, 'BadRequest', 'Wrong type, or no text');
    if (streamType === 'informative' && activity.text.length > MOST_STATUS_CHARS)
      return refusal(400, 'BadRequest', 'The status is too long');
    if (streamId === undefined) {
      if (isFinal || streamSequence !== 1) return refusal(400, 'BadRequest', 'A stream starts with number 1');
      if (open && !open.isStopped && now - open.since < microsoft.streamMs) return noStream('Only one stream may be open');
      chat.stream = { id: `stream-${ids++}`, since: now, text: '' };
    } else {
      if (open?.id !== streamId) return noStream('Content stream is not allowed on an already completed streamed message');
      if (open.isStopped) return noStream('Content stream was canceled by user.');
      if (now - open.since > microsoft.streamMs) return noStream('Content stream finished due to exceeded streaming time.');
      if (isFinal ? streamSequence !== undefined : !(streamSequence > open.sequence))
        return refusal(400, 'BadRequest', 'Out of sequence');
      if (!isFinal && now - open.at < 1000) return refusal(429, 'Throttled', 'One update a second', { 'retry-after': '1' });
      if (open.text && (streamType === 'informative' || !activity.text.startsWith(open.text)))
        return noStream('Request streamed content should contain the previously streamed content');
    }
    Object.assign(chat.stream, { at: now, sequence: streamSequence }, streamType === 'streaming' && { text: activity.text });
    if (isFinal) [chat.stream] = [undefined, chat.messages.push({ ...activity, id: streamId, wasStreamed: true })];
    else chat.updates.push({ streamType, text: activity.text });
    return streamId ? { status: 202, body: {} } : { status: 201, body: { id: chat.stream.id } };
  }

  function send(chat, text, replaced) {
    if (!chat) return refusal(404, 'ConversationNotFound', 'Conversation not found.');
    const activity = JSON.parse(text);
    if (activity.type === 'message' && chat.failures.length > 0)
      return { ...refusal(chat.failures.shift(), 'Scripted', 'As the test asked', { 'retry-after': '1' }), isScripted: true };
    if (text.length * 2 > MOST_BYTES) return refusal(413, 'MessageSizeTooBig', 'Message size too large.');
    if (isTooFast(chat, RATES.chat) || isTooFast(chat.tenant, RATES.tenant))
      return refusal(429, 'Throttled', 'Too many requests', { 'retry-after': '1' });
    const info = activity.entities?.find(({ type }) => type === 'streaminfo');
    if (info) return stream(chat, activity, info);
    const id = replaced ?? String(ids++);
    if (activity.type === 'typing') chat.typing++;
    else if (!activity.text?.trim() && !activity.attachments) return refusal(400, 'BadSyntax', 'The message is empty');
    else if (!replaced) chat.messages.push({ ...activity, id });
    else {
      const at = chat.messages.findIndex((message) => message.id === id);
      if (at < 0) return refusal(404, 'ActivityNotFoundInConversation', 'No such activity');
      chat.messages[at] = { ...activity, id, wasReplaced: true };
    }
    return { status: 201, body: { id } };
  }

  function issue(text) {
    const form = Object.fromEntries(new URLSearchParams(text));
    if (
      form.grant_type !== 'client_credentials' ||
      form.client_id !== appId ||
      form.client_secret !== microsoft.secret ||
      form.scope !== `${ISSUER}/.default`
    )
      return { status: 401, body: { error: 'invalid_client', error_description: 'AADSTS7000215: The secret is not valid.' } };
    const token = randomBytes(24).toString('hex');
    tokens.add(token);
    return { status: 200, body: { token_type: 'Bearer', expires_in: 3599, access_token: token } };
  }

  function answer({ method, url, headers }, text) {
    if (url === '/.well-known/keys') return { status: 200, body: { keys } };
    if (url === `/${appTenant}/oauth2/v2.0/token`) return issue(text);
    if (!tokens.has(headers.authorization?.slice('Bearer '.length))) return refusal(401, 'Unauthorized', 'No valid token');
    if (files.has(url)) return files.get(url);
    const [isKnown, chat, replaced] = /^\/amer\/v3\/conversations(?:\/([^/]+)\/activities(?:\/([^/]+))?)?$/.exec(url) ?? [];
    if (!isKnown) return refusal(404, 'NotFound', url);
    if (chat) return send(chats.get(decodeURIComponent(chat)), text, method === 'PUT' ? decodeURIComponent(replaced) : undefined);
    const { members, channelData } = JSON.parse(text);
    const personal = chats.get(`a:${members[0].id.slice('29:'.length)}`);
    if (personal?.tenant !== channelData.tenant.id) return refusal(400, 'BadArgument', 'No such user in that tenant');
    return { status: 201, body: { id: personal.id } };
  }

  const server = createServer(async (request, response) => {
    const text = await textOf(request).catch(() => undefined);
    if (text === undefined) return;
    microsoft.requests.push(`${request.method} ${request.url}`);
    const { status, headers, body, isScripted } = answer(request, text);
    if (status >= 400 && !isScripted) microsoft.refused.push(`${status} ${body.error.message ?? body.error}`);
    response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  }).listen(0, host);
  await once(server, 'listening');
  const url = `http://${host}:${server.address().port}`;
  const [serviceUrl, bot] = [`${url}/amer/`, { id: `28:${appId}`, name: 'Agent' }];

  const sign = (claims, { kid = 'teams', key = pair.privateKey, alg = 'RS256' } = {}) =>
    new SignJWT({ iss: ISSUER, aud: appId, serviceurl: serviceUrl, exp: Math.floor(Date.now() / 1000) + 3600, ...claims })
      .setProtectedHeader({ alg, kid })
      .sign(key);
  const usualToken = await sign();

  /** Posts to the product at `microsoft.productUrl`. */
  const deliver = (activity, token = usualToken) =>
    fetch(`${microsoft.productUrl}/api/channels/teams/messages`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
      body: typeof activity === 'string' ? activity : JSON.stringify(activity),
    }).then(async (response) => ({ status: response.status, body: await response.json() }));

  function person(tenant, name = 'Test User') {
    const key = randomUUID();
    const [from, personal] = [{ id: `29:${key}`, name, aadObjectId: randomUUID() }, chatOf(`a:${key}`, 'personal', tenant)];
    const activity = (fields, chat = personal) => ({
      id: String(ids++),
      channelId: 'msteams',
      serviceUrl,
      from,
      recipient: bot,
      conversation: { id: chat.id, conversationType: chat.type, tenantId: chat.tenant },
      channelData: { tenant: { id: chat.tenant } },
      ...fields,
    });
    const message = (text, more, chat) => activity({ type: 'message', textFormat: 'plain', text, ...more }, chat);
    const tag = `<at>${bot.name}</at>`;
    return {
      objectId: from.aadObjectId,
      chat: personal,
      activity,
      message,
      say: (...said) => deliver(message(...said)),
      mention: (chat, text) =>
        deliver(message(`${tag} ${text}`, { entities: [{ type: 'mention', text: tag, mentioned: bot }] }, chat)),
      /** Presses the button with this title, with these fields filled in. */
      press(on, title, fields, chat) {
        const { type, data } = actionsIn(cardIn(on)).find((action) => action.type === 'Action.Execute' && action.title === title);
        const value = { action: { type, data: { ...data, ...fields } }, trigger: 'manual' };
        return deliver(activity({ type: 'invoke', name: 'adaptiveCard/action', replyToId: on.id, value }, chat));
      },
    };
  }

  return Object.assign(microsoft, {
    serviceUrl,
    bot,
    env: {
      FFAI_TEAMS_APP_ID: appId,
      FFAI_TEAMS_APP_SECRET: secret,
      FFAI_TEAMS_APP_TENANT: appTenant,
      FFAI_TEAMS_LOGIN_URL: url,
      FFAI_TEAMS_METADATA_URL: `${url}/.well-known/openidconfiguration`,
      FFAI_EGRESS_ALLOW: host,
    },
    sign,
    deliver,
    person,
    chatOf,
    group: (tenant) => chatOf(`19:${randomUUID()}@thread.v2`, 'groupChat', tenant),
    thread: (tenant, channel) => chatOf(`19:${channel}@thread.tacv2;messageid=${ids++}`, 'channel', tenant),
    /** Keeps a file, and gives its address. */
    keep(body, headers, status = 200) {
      const path = `/amer/v3/attachments/${randomUUID()}/views/original`;
      files.set(path, { status, body, headers: { 'content-type': 'application/octet-stream', ...headers } });
      return url + path;
    },
    stop: () => (server.close(), server.closeAllConnections()),
  });
}
