import Anthropic from '@anthropic-ai/sdk';
import { definePlugin, memoise, type Endpoint, type Target } from 'ffai-agent/sdk';
import { MessagesDecoder } from './decode.ts';
import { encoderFor } from './encode.ts';
import { foundIn } from './models.ts';

export default definePlugin<'wire'>(({ wire }) => {
  /** The vendor's package works out the address and the headers. Every option that it would seek in the environment is given. */
  async function build(endpoint: Endpoint, path: string, query?: object): Promise<Target> {
    const { origin, pathname, searchParams } = new URL(endpoint.baseUrl);
    const apiKey = endpoint.apiKey || 'none';
    const client = new Anthropic({
      baseURL: origin + pathname.replace(/(\/v1(\/messages)?)?\/*$/, ''),
      apiKey,
      authToken: null,
      webhookKey: null,
      logLevel: 'off',
      openTelemetry: false,
      maxRetries: 0,
      defaultQuery: Object.fromEntries(searchParams),
    });
    const headers = { authorization: `Bearer ${apiKey}` };
    return wire.target(endpoint, await client.buildRequest({ method: 'post', path, query, body: {}, headers }));
  }
  const targetOf = memoise((endpoint: Endpoint) => build(endpoint, '/v1/messages'));
  const encode = encoderFor(wire);

  return {
    providers: {
      async anthropic(request, sink, { signal }) {
        const target = await targetOf(request.endpoint!);
        return wire.converse(request, (messages, from) => {
          const { body, prefix } = encode(request, messages, from);
          return wire.stream(target, body, new MessagesDecoder(wire, wire.reading(sink, request.tools), prefix), sink, signal);
        });
      },
    },
    modelLists: {
      async anthropic(endpoint, signal) {
        const page = (after?: string): Promise<Target> => build(endpoint, '/v1/models', { limit: 1000, after_id: after });
        const listed = await wire.pages<Anthropic.ModelInfo>(page, signal);
        return listed.filter(({ lifecycle }) => lifecycle !== 'retired').map((info) => foundIn(wire, info));
      },
    },
  };
});
