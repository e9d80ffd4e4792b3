import { definePlugin, type ChatCompletions } from 'ffai-agent/sdk';
import { ChatDecoder } from './decode.ts';
import { embedderFor } from './embed.ts';
import { encoderFor } from './encode.ts';
import { targetsFor } from './targets.ts';

interface Listed {
  id: string;
  /** vLLM's name for the window. */
  max_model_len?: number;
  context_length?: number;
  context_window?: number;
}

export default definePlugin<'wire'>(({ wire }) => {
  const speak: ChatCompletions['speak'] = (dialect) => {
    const encode = encoderFor(wire, dialect);
    const { build, target } = targetsFor(wire, dialect);
    return {
      target,
      embedder: embedderFor(wire, dialect, target),
      async provider(request, sink, { signal }) {
        const to = await target(request.endpoint!, '/chat/completions');
        return wire.converse(request, (messages, from) =>
          wire.stream(to, encode(request, messages, from), new ChatDecoder(wire, sink, request.tools), sink, signal),
        );
      },
      async models(endpoint, signal) {
        const listed = await wire.pages<Listed>((after) => build(endpoint, '/models', { after }), signal);
        return listed.map((item) => ({
          model: item.id,
          window: wire.count(item.max_model_len ?? item.context_length ?? item.context_window) || undefined,
        }));
      },
    };
  };
  return { services: { chatCompletions: { speak } } };
});
