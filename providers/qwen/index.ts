import { definePlugin } from 'ffai-agent/sdk';

export default definePlugin<'chatCompletions'>(({ chatCompletions }) => {
  const { provider, embedder, models } = chatCompletions.speak({ audioAsUrl: true, basePath: '/compatible-mode/v1', batch: 10 });
  return { providers: { qwen: provider }, embedders: { qwen: embedder }, modelLists: { qwen: models } };
});
