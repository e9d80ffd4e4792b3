import { definePlugin } from 'ffai-agent/sdk';

export default definePlugin<'chatCompletions'>(({ chatCompletions }) => {
  const { provider, embedder, models } = chatCompletions.speak({
    plainSchemas: true,
    // Google's word for a call that Gemini did not make.
    standInExtra: { google: { thought_signature: 'skip_thought_signature_validator' } },
    pdfAsImage: true,
    basePath: '/v1beta/openai',
    batch: 100,
  });
  return {
    providers: { gemini: provider },
    embedders: { gemini: embedder },
    modelLists: {
      gemini: async (endpoint, signal) =>
        (await models(endpoint, signal)).map((found) => ({ ...found, model: found.model.replace(/^models\//, '') })),
    },
  };
});
