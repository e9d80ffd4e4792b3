import { definePlugin, type Dialect, type Endpoint } from 'ffai-agent/sdk';
import { describeModels } from './litellm.ts';

const DIALECTS: Readonly<Record<string, Dialect>> = {
  azure: { keyHeader: 'api-key', basePath: '/openai/v1', batch: 256 },
  // In thinking mode it refuses a reply without reasoning, as another model's is.
  deepseek: { standInReasoning: ' ' },
  ollama: { plainSchemas: true, basePath: '/v1' },
  vllm: { basePath: '/v1' },
};

export default definePlugin<'wire' | 'chatCompletions'>(({ wire, chatCompletions }) => {
  const usual = chatCompletions.speak({});
  const presets = new Map(Object.entries(DIALECTS).map(([preset, dialect]) => [preset, chatCompletions.speak(dialect)]));
  const speaker = ({ preset = '' }: Endpoint): typeof usual => presets.get(preset) ?? usual;
  return {
    providers: { compatible: (request, sink, context) => speaker(request.endpoint!).provider(request, sink, context) },
    embedders: { compatible: (request, context) => speaker(request.endpoint!).embedder(request, context) },
    modelLists: {
      async compatible(endpoint, signal) {
        // Azure lists its whole catalogue, whereas a request names a deployment.
        if (endpoint.preset === 'azure') return [];
        const found = await speaker(endpoint).models(endpoint, signal);
        if (endpoint.preset !== 'litellm') return found;
        return describeModels(wire, await usual.target(endpoint, '/model/info'), found, signal);
      },
    },
  };
});
