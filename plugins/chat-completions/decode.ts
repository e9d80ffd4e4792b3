import { ModelError, type ModelReply, type ModelSink, type Usage } from 'ffai-agent/sdk';
import type { CompletionUsage } from 'openai/resources/completions';
import { CallAssembler, type CallFragment } from './calls.ts';
import type { Opaque } from './encode.ts';
import { errorFrom } from './errors.ts';

interface Part {
  type: string;
  text?: string;
  thinking?: Part[];
}

interface Delta {
  content?: string | Part[] | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  refusal?: string | null;
  tool_calls?: CallFragment[] | null;
}

interface Chunk {
  choices?: { delta?: Delta | null; finish_reason?: string | null }[];
  usage?: (CompletionUsage & { prompt_cache_hit_tokens?: number }) | null;
  error?: { code?: unknown };
}

const STOPS = new Map<string, ModelReply['stop']>([
  ...['stop', 'tool_calls', 'function_call', 'eos', 'eos_token', 'end_turn', 'stop_sequence', 'tool_use'].map(
    (reason) => [reason, 'end'] as const,
  ),
  ...['length', 'model_length', 'max_tokens'].map((reason) => [reason, 'max_tokens'] as const),
  ['content_filter', 'refusal'],
]);

const count = (value: unknown): number => (Number.isSafeInteger(value) && (value as number) > 0 ? (value as number) : 0);

function usageFrom(usage: NonNullable<Chunk['usage']>): Usage | undefined {
  const prompt = count(usage.prompt_tokens);
  const cacheRead = Math.min(prompt, count(usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens));
  // xAI leaves reasoning out of `completion_tokens`, and bills it all the same.
  const output = Math.max(count(usage.completion_tokens), count(usage.total_tokens) - prompt);
  return prompt + output > 0 ? { input: prompt - cacheRead, output, cacheRead, cacheWrite: 0 } : undefined;
}

/** Reads one reply's chunks. */
export class Decoder {
  readonly #sink: ModelSink;
  readonly #calls: CallAssembler;
  #reasoningIn: Opaque['reasoningIn'];
  #refusal = '';
  #finish: string | undefined;
  #usage: Usage | undefined;

  constructor(sink: ModelSink, names: ReadonlyMap<string, string>) {
    this.#sink = sink;
    this.#calls = new CallAssembler(names);
  }

  get hasFinished(): boolean {
    return this.#finish !== undefined;
  }

  read(data: string): void {
    const { choices, usage, error } = JSON.parse(data) as Chunk;
    if (error) throw errorFrom(typeof error.code === 'number' ? error.code : 500, { error });
    if (usage) this.#usage = usageFrom(usage) ?? this.#usage;
    const choice = choices?.[0];
    if (choice?.finish_reason) this.#finish = choice.finish_reason;
    const delta = choice?.delta;
    if (!delta) return;
    if (delta.reasoning_content) this.#think('reasoning_content', delta.reasoning_content);
    else if (delta.reasoning) this.#think('reasoning', delta.reasoning);
    if (typeof delta.content === 'string') this.#sink.text(delta.content);
    else if (delta.content) delta.content.forEach((part) => this.#readPart(part));
    if (delta.refusal) this.#refusal += delta.refusal;
    if (!delta.tool_calls) return;
    for (const fragment of delta.tool_calls) this.#calls.add(fragment);
    for (let call; (call = this.#calls.nextHint());) this.#sink.call(call);
  }

  reply(): ModelReply {
    if (!this.#finish) throw new ModelError('model_bad_stream', "The model's stream ended before its reply did. Try again.");
    const stop = this.#refusal ? 'refusal' : STOPS.get(this.#finish.toLowerCase());
    if (!stop)
      throw new ModelError('model_bad_stream', `The model stopped for the reason "${this.#finish.slice(0, 100)}". Try again.`);
    const opaque: Opaque | undefined = this.#reasoningIn && { reasoningIn: this.#reasoningIn };
    return {
      stop,
      calls: this.#calls.all(stop === 'max_tokens'),
      usage: this.#usage,
      refusal: this.#refusal || undefined,
      opaque,
    };
  }

  #think(field: Opaque['reasoningIn'], text: string): void {
    this.#reasoningIn = field;
    this.#sink.thinking(String(text));
  }

  #readPart({ type, text, thinking }: Part): void {
    if (type === 'text') this.#sink.text(text ?? '');
    else if (type === 'thinking') for (const inner of thinking ?? []) this.#think('content', inner.text ?? '');
  }
}
