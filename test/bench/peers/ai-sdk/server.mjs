// Vercel AI SDK: streamText and the UI message stream. As in its persistence guide, UI
// messages are loaded, validated and saved when the stream ends (only the new ones here).
import { createOpenAI } from '@ai-sdk/openai';
import {
  convertToModelMessages,
  generateId,
  isStepCount,
  pipeUIMessageStreamToResponse,
  streamText,
  toUIMessageStream,
  tool,
  validateUIMessages,
} from 'ai';
import pg from 'pg';
import { z } from 'zod';
import { openMessageStore } from '../../lib/message-store.mjs';
import { LOOKUP, MAX_STEPS, MODEL_ID, SYSTEM_PROMPT, lookup } from '../../lib/script.mjs';
import { API_KEY, DATABASE_URL, MODEL_URL, serve } from '../../lib/serve.mjs';

const store = await openMessageStore(new pg.Pool({ connectionString: DATABASE_URL }));
const model = createOpenAI({ baseURL: MODEL_URL, apiKey: API_KEY }).chat(MODEL_ID);
const tools = {
  lookup: tool({
    description: LOOKUP.description,
    inputSchema: z.object({ key: z.string(), limit: z.number() }),
    execute: async (input) => lookup(input),
  }),
};
const toMessage = ({ role, text }) => ({ id: generateId(), role, parts: [{ type: 'text', text }] });

serve({
  async turn({ sessionId, text }, response) {
    const history = await store.load(sessionId);
    const messages = await validateUIMessages({ messages: [...history, toMessage({ role: 'user', text })], tools });
    const result = streamText({
      model,
      tools,
      instructions: SYSTEM_PROMPT,
      messages: await convertToModelMessages(messages),
      stopWhen: isStepCount(MAX_STEPS),
    });
    const stream = toUIMessageStream({
      stream: result.stream,
      originalMessages: messages,
      generateMessageId: generateId,
      onEnd: (end) => store.append(sessionId, end.messages.slice(history.length)),
    });
    await pipeUIMessageStreamToResponse({ response, stream });
  },
  seed: ({ sessionId, messages }) => store.append(sessionId, messages.map(toMessage)),
});
