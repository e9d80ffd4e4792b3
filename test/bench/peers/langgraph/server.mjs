// LangChain's createAgent on LangGraph.js, streaming in `messages` mode, with the
// PostgreSQL checkpointer at its default durability.
import { PostgresSaver } from '@langchain/langgraph-checkpoint-postgres';
import { ChatOpenAI } from '@langchain/openai';
import { AIMessage, HumanMessage, createAgent, tool } from 'langchain';
import { z } from 'zod';
import { LOOKUP, MODEL_ID, SYSTEM_PROMPT, lookup } from '../../lib/script.mjs';
import { API_KEY, DATABASE_URL, MODEL_URL, openEventStream, serve } from '../../lib/serve.mjs';

const checkpointer = PostgresSaver.fromConnString(DATABASE_URL);
await checkpointer.setup();
const agent = createAgent({
  model: new ChatOpenAI({ model: MODEL_ID, apiKey: API_KEY, useResponsesApi: false, configuration: { baseURL: MODEL_URL } }),
  systemPrompt: SYSTEM_PROMPT,
  checkpointer,
  tools: [
    tool(async (input) => JSON.stringify(lookup(input)), {
      name: LOOKUP.name,
      description: LOOKUP.description,
      schema: z.object({ key: z.string(), limit: z.number() }),
    }),
  ],
});

serve({
  async turn({ sessionId, text }, response) {
    const events = openEventStream(response);
    const config = { configurable: { thread_id: sessionId }, streamMode: 'messages' };
    for await (const [message] of await agent.stream({ messages: [new HumanMessage(text)] }, config)) {
      if (message.type === 'tool')
        events.send({ type: 'tool-output-available', toolCallId: message.tool_call_id, output: message.content });
      else if (message.tool_call_chunks?.length) events.send({ type: 'tool-input-delta', chunks: message.tool_call_chunks });
      else if (message.content) events.send({ type: 'text-delta', delta: message.content });
    }
    events.end();
  },
  seed: ({ sessionId, messages }) =>
    agent.graph.updateState(
      { configurable: { thread_id: sessionId } },
      { messages: messages.map(({ role, text }) => (role === 'user' ? new HumanMessage(text) : new AIMessage(text))) },
      'model_request',
    ),
});
