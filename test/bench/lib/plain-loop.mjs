// The hand-written agent loop behind both floors. It has no authentication,
// validation, retries or backpressure: it shows the least that a turn can cost.
import { LOOKUP, MAX_STEPS, MODEL_ID, SYSTEM_PROMPT, lookup } from './script.mjs';
import { openEventStream } from './serve.mjs';

const TOOLS = [{ type: 'function', function: LOOKUP }];
const OPENING_EVENTS = [
  'caller.authenticated',
  'access.granted',
  'quota.checked',
  'policy.checked',
  'message.received',
  'turn.started',
];
const CLOSING_EVENTS = ['reply.stored', 'usage.recorded', 'turn.completed'];

async function callModel(streamCompletion, messages, events) {
  const request = { model: MODEL_ID, messages, tools: TOOLS, stream: true, stream_options: { include_usage: true } };
  const reply = { role: 'assistant', content: '' };
  let usage;
  await streamCompletion(request, (chunk) => {
    usage = chunk.usage ?? usage;
    const delta = chunk.choices[0]?.delta;
    if (delta?.content) {
      reply.content += delta.content;
      events.send({ type: 'text-delta', delta: delta.content });
    }
    if (!delta?.tool_calls) return;
    for (const { index, id, function: part } of delta.tool_calls) {
      reply.tool_calls ??= [];
      reply.tool_calls[index] ??= { id, type: 'function', function: { name: part.name, arguments: '' } };
      reply.tool_calls[index].function.arguments += part.arguments;
    }
  });
  return { reply, usage };
}

function runTool({ id, function: call }, events) {
  const input = JSON.parse(call.arguments);
  events.send({ type: 'tool-input-available', toolCallId: id, input });
  const output = lookup(input);
  events.send({ type: 'tool-output-available', toolCallId: id, output });
  return { role: 'tool', tool_call_id: id, content: JSON.stringify(output) };
}

/**
 * Each message is durable before the loop moves on, and so are its audit entries when
 * `auditLog` is given (10 for a chat turn, 25 for a tools turn). With `groupMessages`,
 * messages join the audit log's group commit; otherwise each gets its own insert.
 */
export function plainLoop({ streamCompletion, store, coalesce, auditLog, groupMessages }) {
  async function persist(sessionId, messages, auditEntries) {
    if (groupMessages) return auditLog.commit(sessionId, auditEntries(), messages);
    await Promise.all([
      ...messages.map((message) => store.append(sessionId, [message])),
      auditLog?.commit(sessionId, auditEntries()),
    ]);
  }

  async function turn({ sessionId, text }, response) {
    const events = openEventStream(response, { coalesce });
    const question = { role: 'user', content: text };
    const messages = [{ role: 'system', content: SYSTEM_PROMPT }, ...(await store.load(sessionId)), question];
    await persist(sessionId, [question], () => OPENING_EVENTS.map((action) => ({ action })));

    for (let step = 0; step < MAX_STEPS; step++) {
      const { reply, usage } = await callModel(streamCompletion, messages, events);
      const calls = reply.tool_calls;
      await persist(sessionId, [reply], () => [
        { action: 'model.called', content: reply.content, detail: { model: MODEL_ID, tokens: usage.total_tokens } },
        ...(calls?.map((call) => ({ action: 'tool.authorised', detail: call })) ?? CLOSING_EVENTS.map((action) => ({ action }))),
      ]);
      if (!calls) break;

      const results = calls.map((call) => runTool(call, events));
      await persist(sessionId, results, () =>
        results.map((result) => ({ action: 'tool.completed', content: result.content, detail: { id: result.tool_call_id } })),
      );
      messages.push(reply, ...results);
    }
    events.end();
  }

  const seed = ({ sessionId, messages }) =>
    store.append(
      sessionId,
      messages.map(({ role, text }) => ({ role, content: text })),
    );
  return { turn, seed };
}
