// OpenAI Agents SDK in Chat Completions mode, tracing off, with a Session on plain pg.
import { Agent, OpenAIChatCompletionsModel, Runner, assistant, tool, user } from '@openai/agents';
import OpenAI from 'openai';
import pg from 'pg';
import { z } from 'zod';
import { openMessageStore } from '../../lib/message-store.mjs';
import { LOOKUP, MAX_STEPS, MODEL_ID, SYSTEM_PROMPT, lookup } from '../../lib/script.mjs';
import { API_KEY, DATABASE_URL, MODEL_URL, openEventStream, serve } from '../../lib/serve.mjs';

const store = await openMessageStore(new pg.Pool({ connectionString: DATABASE_URL }));
const runner = new Runner({ tracingDisabled: true });
const agent = new Agent({
  name: 'Assistant',
  instructions: SYSTEM_PROMPT,
  model: new OpenAIChatCompletionsModel(new OpenAI({ baseURL: MODEL_URL, apiKey: API_KEY }), MODEL_ID),
  tools: [
    tool({
      name: LOOKUP.name,
      description: LOOKUP.description,
      parameters: z.object({ key: z.string(), limit: z.number() }),
      execute: async (input) => lookup(input),
    }),
  ],
});

const appendOnly = () => Promise.reject(new Error('this session is append-only'));
const openSession = (sessionId) => ({
  getSessionId: async () => sessionId,
  getItems: async (limit) => (await store.load(sessionId)).slice(limit ? -limit : 0),
  addItems: (items) => store.append(sessionId, items),
  popItem: appendOnly,
  clearSession: appendOnly,
});

serve({
  async turn({ sessionId, text }, response) {
    const events = openEventStream(response);
    const result = await runner.run(agent, text, { stream: true, session: openSession(sessionId), maxTurns: MAX_STEPS });
    for await (const { data, name, item } of result) {
      if (data?.type === 'output_text_delta') events.send({ type: 'text-delta', delta: data.delta });
      else if (name === 'tool_called')
        events.send({ type: 'tool-input-available', toolCallId: item.rawItem.callId, input: item.rawItem.arguments });
      else if (name === 'tool_output')
        events.send({ type: 'tool-output-available', toolCallId: item.rawItem.callId, output: item.output });
    }
    await result.completed;
    events.end();
  },
  seed: ({ sessionId, messages }) =>
    store.append(
      sessionId,
      messages.map(({ role, text }) => (role === 'user' ? user(text) : assistant(text))),
    ),
});
