import { definePlugin, memoise, type Endpoint, type ModelReply, type Provider } from 'ffai-agent/sdk';
import { ResponsesDecoder } from './decode.ts';
import { encoderFor } from './encode.ts';

/** OpenAI shows the reasoning of some models only to organisations that it has verified. */
const NO_SUMMARIES = /verified to generate reasoning summaries/i;

export default definePlugin<'wire' | 'chatCompletions'>(({ wire, chatCompletions }) => {
  const { target, embedder, models } = chatCompletions.speak({ basePath: '/v1', batch: 256 });
  const encode = encoderFor(wire);
  const unsummarised = memoise((_endpoint: Endpoint) => new Set<string>());

  const openai: Provider = async (request, sink, { signal }) => {
    const [to, withheld] = [await target(request.endpoint!, '/responses'), unsummarised(request.endpoint!)];
    const ask = (summarises: boolean): Promise<ModelReply> =>
      wire.converse(request, (messages, from) => {
        const decoder = new ResponsesDecoder(wire, wire.reading(sink, request.tools));
        return wire.stream(to, encode(request, messages, from, summarises), decoder, sink, signal);
      });
    if (withheld.has(request.model)) return ask(false);
    return ask(true).catch((error: unknown) => {
      if (!NO_SUMMARIES.test(String(error))) throw error;
      withheld.add(request.model);
      return ask(false);
    });
  };
  return { providers: { openai }, embedders: { openai: embedder }, modelLists: { openai: models } };
});
