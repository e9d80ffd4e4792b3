import { ModelError, isObject, type JsonObject, type Target, type Wire } from 'ffai-agent/sdk';
import { Refusal, unreachable } from './errors.ts';
import { Exchange } from './exchange.ts';
import { json } from './serialise.ts';

const MOST_REPLY_BYTES = 32 * 1024 * 1024;
const [MOST_PAGES, MOST_ITEMS] = [20, 2000];

const HEADERS = ['accept', 'content-type', 'user-agent', 'anthropic-version'];
const KEY_HEADERS = ['authorization', 'api-key', 'x-api-key'];

export const target: Wire['target'] = (endpoint, { url, req }) => {
  const { origin, pathname, search } = new URL(url);
  // The packages add headers from the server's environment, which are not for an organisation's endpoint.
  const isWanted = ([name, value]: [string, string]): boolean =>
    HEADERS.includes(name) || (KEY_HEADERS.includes(name) && !!endpoint.apiKey && value.endsWith(endpoint.apiKey));
  return { endpoint, origin, path: pathname + search, headers: [...req.headers].filter(isWanted).flat() };
};

export const stream: Wire['stream'] = ({ endpoint, origin, path, headers }, body, decoder, sink, signal) => {
  signal.throwIfAborted();
  const exchange = new Exchange(decoder, sink, signal);
  // The kernel's watchdog does the timing.
  endpoint.dispatcher.dispatch({ origin, path, method: 'POST', headers, body, headersTimeout: 0, bodyTimeout: 0 }, exchange);
  return exchange.reply;
};

async function ask({ endpoint, origin, path, headers }: Target, signal: AbortSignal, body?: object): Promise<string> {
  const method = body ? 'POST' : 'GET';
  const response = await endpoint.dispatcher.request({ origin, path, method, headers, body: body && json(body), signal });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response.body as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MOST_REPLY_BYTES) throw new ModelError('model_bad_stream', "The provider's reply is too large.");
    chunks.push(chunk);
  }
  const text = Buffer.concat(chunks).toString();
  if (response.statusCode >= 300) throw new Refusal(response.statusCode, text, response.headers);
  return text;
}

export async function list<Item>(to: Target, signal: AbortSignal, body?: object): Promise<JsonObject & { data: Item[] }> {
  const text = await ask(to, signal, body).catch((error: unknown) => {
    throw signal.aborted ? signal.reason : unreachable(error);
  });
  try {
    const reply = JSON.parse(text) as { data: unknown[] | null };
    // Ollama gives null for an empty list.
    return { ...reply, data: (reply.data === null ? [] : reply.data).filter(isObject) as Item[] };
  } catch {
    throw new ModelError('model_bad_stream', "The reply is not in the provider's format. Check the profile's address.");
  }
}

export async function pages<Item extends { id: string }>(
  targetAfter: (id?: string) => Promise<Target>,
  signal: AbortSignal,
): Promise<Item[]> {
  const found = new Map<string, Item>();
  let after: string | undefined;
  for (let page = 0; page < MOST_PAGES && found.size < MOST_ITEMS; page++) {
    const { data, has_more: hasMore } = await list<Item>(await targetAfter(after), signal);
    const before = found.size;
    for (const item of data.slice(0, MOST_ITEMS - before)) if (typeof item.id === 'string') found.set((after = item.id), item);
    if (hasMore !== true || found.size === before) break;
  }
  return [...found.values()];
}
