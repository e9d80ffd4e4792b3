// Mastra: Agent.stream with Memory on PostgresStore. The history window is widened from
// its default of 10 messages; semantic recall, working memory and titles stay off.
import { randomUUID } from 'node:crypto';
import { Mastra } from '@mastra/core';
import { Agent } from '@mastra/core/agent';
import { createTool } from '@mastra/core/tools';
import { Memory } from '@mastra/memory';
import { PostgresStore } from '@mastra/pg';
import { z } from 'zod';
import { LOOKUP, MAX_STEPS, MODEL_ID, SYSTEM_PROMPT, lookup } from '../../lib/script.mjs';
import { API_KEY, DATABASE_URL, MODEL_URL, openEventStream, serve } from '../../lib/serve.mjs';

const storage = new PostgresStore({ id: 'benchmark', connectionString: DATABASE_URL });
await storage.init();
const memory = new Memory({ storage, options: { lastMessages: 1000 } });
const assistant = new Agent({
  id: 'assistant',
  name: 'Assistant',
  instructions: SYSTEM_PROMPT,
  model: { id: `scripted/${MODEL_ID}`, url: MODEL_URL, apiKey: API_KEY, api: 'chat' },
  memory,
  tools: {
    lookup: createTool({
      id: LOOKUP.name,
      description: LOOKUP.description,
      inputSchema: z.object({ key: z.string(), limit: z.number() }),
      execute: async (input) => lookup(input),
    }),
  },
});
const agent = new Mastra({ agents: { assistant }, storage }).getAgent('assistant');

serve({
  async turn({ sessionId, text }, response) {
    const events = openEventStream(response);
    const result = await agent.stream(text, { memory: { thread: sessionId, resource: sessionId }, maxSteps: MAX_STEPS });
    for await (const { type, payload } of result.fullStream) {
      if (type === 'text-delta') events.send({ type, delta: payload.text });
      else if (type === 'tool-call')
        events.send({ type: 'tool-input-available', toolCallId: payload.toolCallId, input: payload.args });
      else if (type === 'tool-result')
        events.send({ type: 'tool-output-available', toolCallId: payload.toolCallId, output: payload.result });
      else if (type === 'error') throw payload.error;
    }
    events.end();
  },
  async seed({ sessionId, messages }) {
    const start = Date.now() - messages.length * 1000;
    await memory.createThread({ threadId: sessionId, resourceId: sessionId });
    await memory.saveMessages({
      messages: messages.map(({ role, text }, i) => ({
        id: randomUUID(),
        role,
        threadId: sessionId,
        resourceId: sessionId,
        createdAt: new Date(start + i * 1000),
        content: { format: 2, parts: [{ type: 'text', text }] },
      })),
    });
  },
});
