// Messages.
import type { JsonObject, Usage } from 'ffai-agent/sdk';
import { inlineFile, neverFetched } from './conversation.ts';
import { errorOf, textAt, unsupported } from './errors.ts';
import { OWN_TOOLS } from './parameters.ts';
import type { ErrorForm, Head, Protocol } from './protocol.ts';

const FINISHES = { end: 'end_turn', length: 'max_tokens', refusal: 'refusal' };
const NO_STOP = { stop_reason: null, stop_sequence: null, stop_details: null };

const frame = (type: string, fields?: object): string => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;

const headOf = ({ id, model, ffai }: Head): object => ({
  id: `msg_${id}`,
  type: 'message',
  role: 'assistant',
  model,
  ...NO_STOP,
  ffai,
});

const usageOf = ({ input, output, cacheRead, cacheWrite }: Usage): object => ({
  input_tokens: input,
  output_tokens: output,
  cache_read_input_tokens: cacheRead,
  cache_creation_input_tokens: cacheWrite,
});

/** OpenAI's clients read it too, so it serves the routes that both call. */
export const anthropicError: ErrorForm = (problem) => ({ type: 'error', error: errorOf(problem) });

export const anthropic: Protocol = {
  taken: ['model', 'messages', 'system', 'stream', 'max_tokens', 'metadata', 'cache_control'],
  idle: {
    tools: [[]],
    tool_choice: [{ type: 'auto' }, { type: 'none' }],
    stop_sequences: [[]],
    output_config: [{}],
    service_tier: ['auto', 'standard_only'],
    speed: ['standard'],
  },

  userOf: ({ metadata }) => (metadata as JsonObject | undefined)?.user_id,

  partOf({ type, title, source, citations }, at) {
    if (type === 'thinking' || type === 'redacted_thinking') return undefined;
    if (type !== 'image' && type !== 'document')
      throw unsupported(`${at}/type`, type.includes('tool') ? OWN_TOOLS : 'A block is text, image or document.');
    if ((citations as JsonObject | undefined)?.enabled) throw unsupported(`${at}/citations`, 'Leave it out.');
    const { type: form, data } = (source ?? {}) as JsonObject;
    if (form !== 'base64' && form !== 'text') throw neverFetched(`${at}/source`);
    const place = `${at}/source/data`;
    return inlineFile(title, type, form === 'text' ? Buffer.from(textAt(data, place)).toString('base64') : data, place);
  },

  replyOf: (text, ending) => ({
    ...headOf(ending),
    content: [{ type: 'text', text, citations: null }],
    stop_reason: FINISHES[ending.finish],
    usage: usageOf(ending.usage),
  }),

  framesOf: (head) => ({
    opening: () =>
      frame('message_start', { message: { ...headOf(head), content: [], usage: { input_tokens: 0, output_tokens: 0 } } }) +
      frame('content_block_start', { index: 0, content_block: { type: 'text', text: '', citations: null } }),
    text: (text) => frame('content_block_delta', { index: 0, delta: { type: 'text_delta', text } }),
    closing: ({ finish, usage, ffai }) =>
      frame('content_block_stop', { index: 0 }) +
      frame('message_delta', { delta: { ...NO_STOP, stop_reason: FINISHES[finish] }, usage: usageOf(usage), ffai }) +
      frame('message_stop'),
    failure: (problem) => frame('error', anthropicError(problem)),
  }),
};
