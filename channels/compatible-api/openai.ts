// Chat Completions.
import { tokensOf, type JsonObject, type Usage } from 'ffai-agent/sdk';
import { inlineFile, neverFetched } from './conversation.ts';
import { errorOf, textAt, unsupported } from './errors.ts';
import type { ErrorForm, Head, InlineFile, Protocol } from './protocol.ts';

const FINISHES = { end: 'stop', length: 'length', refusal: 'content_filter' };
const DATA_URL = /^data:[^,]{0,200};base64,/i;

const frame = (value: object): string => `data: ${JSON.stringify(value)}\n\n`;

const headOf = ({ id, model }: Head, object: string): object => ({
  id: `chatcmpl-${id}`,
  object,
  created: Math.floor(Date.now() / 1000),
  model,
});

const usageOf = (usage: Usage): object => ({
  prompt_tokens: tokensOf(usage) - usage.output,
  completion_tokens: usage.output,
  total_tokens: tokensOf(usage),
  prompt_tokens_details: { cached_tokens: usage.cacheRead },
});

function fileAt(name: unknown, usualName: string, given: unknown, at: string): InlineFile {
  const data = textAt(given, at).replace(DATA_URL, '');
  if (/^[a-z]{1,20}:/i.test(data)) throw neverFetched(at);
  return inlineFile(name, usualName, data, at);
}

export const openAiError: ErrorForm = (problem) => ({ error: errorOf(problem) });

export const openAi: Protocol = {
  taken: [
    'model',
    'messages',
    'stream',
    'stream_options',
    'max_tokens',
    'max_completion_tokens',
    'user',
    'safety_identifier',
    'metadata',
    'prompt_cache_key',
    'parallel_tool_calls',
  ],
  idle: {
    n: [1],
    tools: [[]],
    functions: [[]],
    tool_choice: ['auto', 'none'],
    function_call: ['auto', 'none'],
    logprobs: [false],
    top_logprobs: [0],
    logit_bias: [{}],
    response_format: [{ type: 'text' }],
    modalities: [['text']],
    stop: [[], ''],
    store: [false],
    service_tier: ['auto', 'default'],
  },

  userOf: (body) => body.safety_identifier ?? body.user,

  partOf(part, at) {
    const given = (part[part.type] ?? {}) as JsonObject;
    if (part.type === 'image_url') return fileAt(undefined, 'image', given.url, `${at}/image_url/url`);
    if (part.type === 'input_audio') return fileAt(undefined, 'audio', given.data, `${at}/input_audio/data`);
    if (part.type !== 'file') throw unsupported(`${at}/type`, 'A part is text, image_url, input_audio or file.');
    if (given.file_id) throw neverFetched(`${at}/file/file_id`);
    return fileAt(given.filename, 'file', given.file_data, `${at}/file/file_data`);
  },

  replyOf: (content, ending) => ({
    ...headOf(ending, 'chat.completion'),
    choices: [
      {
        index: 0,
        message: { role: 'assistant', content, refusal: null },
        logprobs: null,
        finish_reason: FINISHES[ending.finish],
      },
    ],
    usage: usageOf(ending.usage),
    ffai: ending.ffai,
  }),

  framesOf(first, { stream_options: options }) {
    const head = { ...headOf(first, 'chat.completion.chunk'), ...(options?.include_usage && { usage: null }) };
    const chunk = (delta: object, reason: string | null = null, more?: object): string =>
      frame({ ...head, choices: [{ index: 0, delta, logprobs: null, finish_reason: reason }], ...more });
    return {
      opening: () => chunk({ role: 'assistant', content: '' }, null, { ffai: first.ffai }),
      text: (content) => chunk({ content }),
      closing: ({ finish, usage, model, ffai }) =>
        chunk({}, FINISHES[finish], { model, ffai }) +
        (options?.include_usage ? frame({ ...head, model, choices: [], usage: usageOf(usage) }) : '') +
        'data: [DONE]\n\n',
      failure: (problem) => frame(openAiError(problem)),
    };
  },
};
