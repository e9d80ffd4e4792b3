// pi-agent-core on pi-ai's OpenAI completions API: one Agent per turn, each message
// stored with plain pg as it ends.
import { Agent } from '@earendil-works/pi-agent-core';
import { createModels, createProvider } from '@earendil-works/pi-ai';
import { openAICompletionsApi } from '@earendil-works/pi-ai/api/openai-completions.lazy';
import pg from 'pg';
import { openMessageStore } from '../../lib/message-store.mjs';
import { LOOKUP, MODEL_ID, SYSTEM_PROMPT, lookup } from '../../lib/script.mjs';
import { API_KEY, DATABASE_URL, MODEL_URL, openEventStream, serve } from '../../lib/serve.mjs';

const store = await openMessageStore(new pg.Pool({ connectionString: DATABASE_URL }));
const free = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const model = {
  id: MODEL_ID,
  name: MODEL_ID,
  api: 'openai-completions',
  provider: 'scripted',
  baseUrl: MODEL_URL,
  reasoning: false,
  input: ['text'],
  cost: free,
  contextWindow: 128_000,
  maxTokens: 16_000,
};
const models = createModels();
models.setProvider(
  createProvider({
    id: model.provider,
    name: 'Scripted',
    baseUrl: MODEL_URL,
    auth: { apiKey: { name: 'Scripted', resolve: async () => ({ auth: { apiKey: API_KEY } }) } },
    models: [model],
    api: openAICompletionsApi(),
  }),
);
const streamFn = models.streamSimple.bind(models);
const tools = [
  {
    ...LOOKUP,
    label: 'Lookup',
    execute: async (_id, input) => ({ content: [{ type: 'text', text: JSON.stringify(lookup(input)) }], details: {} }),
  },
];

function toMessage({ role, text }) {
  const message = { role, content: [{ type: 'text', text }], timestamp: Date.now() };
  if (role === 'user') return message;
  const usage = { ...free, totalTokens: 0, cost: { ...free, total: 0 } };
  return { ...message, api: model.api, provider: model.provider, model: model.id, usage, stopReason: 'stop' };
}

serve({
  async turn({ sessionId, text }, response) {
    const events = openEventStream(response);
    const agent = new Agent({
      streamFn,
      initialState: { systemPrompt: SYSTEM_PROMPT, model, tools, messages: await store.load(sessionId) },
    });
    agent.subscribe((event) => {
      const { type, toolCallId, assistantMessageEvent: update } = event;
      if (type === 'message_end') return store.append(sessionId, [event.message]);
      if (update?.type === 'text_delta') events.send({ type: 'text-delta', delta: update.delta });
      else if (type === 'tool_execution_start') events.send({ type: 'tool-input-available', toolCallId, input: event.args });
      else if (type === 'tool_execution_end')
        events.send({ type: 'tool-output-available', toolCallId, output: event.result.content });
    });
    await agent.prompt(text);
    if (agent.state.errorMessage) throw new Error(agent.state.errorMessage);
    events.end();
  },
  seed: ({ sessionId, messages }) => store.append(sessionId, messages.map(toMessage)),
});
