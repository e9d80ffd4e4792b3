import { definePlugin, memoise, type ChatCompletions, type Endpoint } from 'ffai-agent/sdk';
import OpenAI from 'openai';
import { Decoder } from './decode.ts';
import { encodeRequest, namesIn } from './encode.ts';
import { Exchange } from './exchange.ts';

/** The `openai` package works out the address and the headers, once. The nulls keep it from reading the environment. */
async function targetOf({ baseUrl, apiKey }: Endpoint): Promise<{ origin: string; path: string; headers: string[] }> {
  const { origin, pathname, searchParams } = new URL(baseUrl);
  const client = new OpenAI({
    baseURL: origin + pathname.replace(/\/chat\/completions\/?$/, ''),
    apiKey: apiKey ?? 'none',
    organization: null,
    project: null,
    defaultQuery: Object.fromEntries(searchParams),
  });
  const { url, req } = await client.buildRequest({
    method: 'post',
    path: '/chat/completions',
    body: {},
    headers: { accept: 'text/event-stream' },
  });
  const wanted = ['accept', 'content-type', 'user-agent', ...(apiKey ? ['authorization'] : [])];
  return { origin, path: url.slice(origin.length), headers: [...req.headers].filter(([name]) => wanted.includes(name)).flat() };
}

const targets = memoise(targetOf);

const chatCompletions: ChatCompletions = {
  async provider(request, sink, { signal }) {
    const { origin, path, headers } = await targets(request.endpoint!);
    signal.throwIfAborted();
    const body = encodeRequest(request);
    const exchange = new Exchange(new Decoder(sink, namesIn(request.tools)), sink, signal);
    // The kernel's watchdog does the timing.
    request.endpoint!.dispatcher.dispatch(
      { origin, path, method: 'POST', headers, body, headersTimeout: 0, bodyTimeout: 0 },
      exchange,
    );
    return exchange.reply;
  },
};

export default definePlugin(() => ({ services: { chatCompletions } }));
