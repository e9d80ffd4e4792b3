// One reply in each of the three protocols. A reply is a list of parts: `{thinking, signature}`, `{text}` or `{name, input}`.
// A text is a string, or a list of its deltas.
import { randomUUID } from 'node:crypto';
import { frame } from './endpoint.js';

export const event = (value) => `event: ${value.type}\n${frame(value)}`;
const newId = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '')}`;
const deltasOf = (text) => (Array.isArray(text) ? text : (text.match(/[^]{1,12}/gu) ?? []));
const whole = (text) => deltasOf(text).join('');

export function chatStream(parts, { model }) {
  const head = { id: newId('chatcmpl'), object: 'chat.completion.chunk', created: 1, model, system_fingerprint: 'fp_0123456789' };
  const chunk = (delta, reason = null) =>
    frame({ ...head, choices: [{ index: 0, delta, logprobs: null, finish_reason: reason }] });
  const calls = parts.filter(({ name }) => name);
  const chunks = parts.flatMap((part) => {
    if ('thinking' in part) return deltasOf(part.thinking).map((text) => chunk({ reasoning_content: text }));
    if ('text' in part) return deltasOf(part.text).map((content) => chunk({ content }));
    const index = calls.indexOf(part);
    return [
      { index, id: newId('call'), type: 'function', function: { name: part.name, arguments: '' }, extra_content: part.extra },
      ...deltasOf(JSON.stringify(part.input ?? {})).map((text) => ({ index, function: { arguments: text } })),
    ].map((call) => chunk({ tool_calls: [call] }));
  });
  const usage = { prompt_tokens: 10, completion_tokens: 5 };
  return [
    ...chunks,
    chunk({}, calls.length > 0 ? 'tool_calls' : 'stop'),
    frame({ ...head, choices: [], usage }),
    frame('[DONE]'),
  ];
}

export function messagesStream(parts, { model }) {
  const blocks = parts.flatMap((part, index) => {
    const block = (start, deltas) => [
      { type: 'content_block_start', index, content_block: start },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
    if (part.isHidden) return block({ type: 'redacted_thinking', data: part.signature }, []);
    if ('thinking' in part)
      return block({ type: 'thinking', thinking: '', signature: '' }, [
        ...deltasOf(part.thinking).map((thinking) => ({ type: 'thinking_delta', thinking })),
        ...(part.signature ? [{ type: 'signature_delta', signature: part.signature }] : []),
      ]);
    if ('text' in part)
      return block(
        { type: 'text', text: '' },
        deltasOf(part.text).map((text) => ({ type: 'text_delta', text })),
      );
    const fragments = deltasOf(JSON.stringify(part.input ?? {})).map((text) => ({
      type: 'input_json_delta',
      partial_json: text,
    }));
    return block({ type: 'tool_use', id: newId('toolu'), name: part.name, input: {} }, fragments);
  });
  const reason = parts.some(({ name }) => name) ? 'tool_use' : 'end_turn';
  return [
    { type: 'message_start', message: { id: newId('msg'), model, content: [], usage: { input_tokens: 10, output_tokens: 1 } } },
    ...blocks,
    { type: 'message_delta', delta: { stop_reason: reason }, usage: { output_tokens: 5 } },
    { type: 'message_stop' },
  ].map(event);
}

function itemOf(part) {
  if ('thinking' in part) {
    const summary = [{ type: 'summary_text', text: whole(part.thinking) }];
    return [
      'reasoning_summary_text',
      part.thinking,
      { id: newId('rs'), type: 'reasoning', summary, encrypted_content: part.signature },
    ];
  }
  if ('text' in part) {
    const content = [{ type: 'output_text', text: whole(part.text), annotations: [] }];
    return ['output_text', part.text, { id: newId('msg'), type: 'message', role: 'assistant', content, phase: part.phase }];
  }
  const text = JSON.stringify(part.input ?? {});
  return [
    'function_call_arguments',
    text,
    { id: newId('fc'), type: 'function_call', call_id: newId('call'), name: part.name, arguments: text },
  ];
}

/** As the real API does, it repeats the request's tools three times. */
export function responsesStream(parts, { model, tools, instructions }) {
  const response = { id: newId('resp'), object: 'response', model, tools, instructions, status: 'in_progress', output: [] };
  const items = parts.map(itemOf);
  const events = items.flatMap(([kind, text, item], index) => {
    const at = { item_id: item.id, output_index: index, content_index: 0 };
    return [
      { type: 'response.output_item.added', output_index: index, item: { id: item.id, type: item.type, name: item.name } },
      ...deltasOf(text).map((delta) => ({ type: `response.${kind}.delta`, ...at, delta, logprobs: [] })),
      { type: `response.${kind}.done`, ...at, text: whole(text) },
      { type: 'response.output_item.done', output_index: index, item },
    ];
  });
  const end = { status: 'completed', output: items.map((item) => item[2]), usage: { input_tokens: 10, output_tokens: 5 } };
  return [
    { type: 'response.created', response },
    { type: 'response.in_progress', response },
    ...events,
    { type: 'response.completed', response: { ...response, ...end } },
  ].map((value, number) => event({ ...value, sequence_number: number }));
}
