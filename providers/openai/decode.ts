import type { Decoder, ModelReply, Reading, Usage, Wire } from 'ffai-agent/sdk';
import type { Response, ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import type { Opaque } from './encode.ts';

const STOPS = new Map<string, ModelReply['stop']>([
  ['completed', 'end'],
  ['max_output_tokens', 'max_tokens'],
  ['content_filter', 'refusal'],
]);

/** These repeat what other events say, the first two with every tool's schema, so they are not even parsed. */
const REPEATS = new Set<string | undefined>([
  'response.created',
  'response.in_progress',
  'response.content_part.added',
  'response.content_part.done',
  'response.output_text.done',
  'response.function_call_arguments.delta',
  'response.function_call_arguments.done',
]);

function usageFrom({ count }: Wire, { usage }: Response): Usage | undefined {
  const [prompt, output] = [count(usage?.input_tokens), count(usage?.output_tokens)];
  const details: { cached_tokens?: number; cache_write_tokens?: number } | undefined = usage?.input_tokens_details;
  const cacheRead = Math.min(prompt, count(details?.cached_tokens));
  const cacheWrite = Math.min(prompt - cacheRead, count(details?.cache_write_tokens));
  return prompt + output > 0 ? { input: prompt - cacheRead - cacheWrite, output, cacheRead, cacheWrite } : undefined;
}

export class ResponsesDecoder implements Decoder {
  readonly hasFinished = false;
  readonly #wire: Wire;
  readonly #reading: Reading;
  /** Some part has data that must go back. */
  #isMarked = false;
  #refusal = '';
  #reason: string | undefined;
  #usage: Usage | undefined;

  constructor(wire: Wire, reading: Reading) {
    this.#wire = wire;
    this.#reading = reading;
  }

  read(data: string, name?: string): boolean {
    if (name !== 'response.output_text.delta' && REPEATS.has(name)) return false;
    const event = JSON.parse(data) as ResponseStreamEvent;
    switch (event.type) {
      case 'response.output_text.delta':
        this.#reading.text(event.delta ?? '');
        break;
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        this.#reading.thinking(event.delta ?? '');
        break;
      case 'response.reasoning_summary_part.added':
        if (event.summary_index > 0) this.#reading.thinking('\n\n');
        break;
      case 'response.refusal.delta':
        this.#refusal += event.delta;
        break;
      case 'response.output_item.added':
        if (event.item.type === 'function_call') this.#reading.call({ index: event.output_index, name: event.item.name });
        break;
      case 'response.output_item.done':
        this.#readItem(event.item, event.output_index);
        break;
      case 'error':
        throw this.#wire.error('error' in event ? event.error : event);
      case 'response.failed':
        throw this.#wire.error(event.response.error);
      case 'response.completed':
      case 'response.incomplete':
        this.#reason =
          event.type === 'response.completed' ? 'completed' : (event.response.incomplete_details?.reason ?? 'incomplete');
        this.#usage = usageFrom(this.#wire, event.response);
        return true;
    }
    return false;
  }

  reply(): ModelReply {
    const { stop, calls } = this.#reading.end(this.#reason && this.#refusal ? 'content_filter' : this.#reason, STOPS);
    const opaque: Opaque | undefined = this.#isMarked ? { layout: this.#reading.layout() } : undefined;
    return { stop, calls, usage: this.#usage, refusal: this.#refusal || undefined, opaque };
  }

  #readItem(item: ResponseOutputItem, index: number): void {
    if (item.type === 'function_call') {
      this.#reading.call({ index, name: item.name, text: item.arguments ?? '' });
      this.#reading.mark('call', { id: item.id });
      this.#reading.hint();
    } else if (item.type === 'message') {
      this.#isMarked ||= !!item.phase;
      this.#reading.mark('text', { id: item.id, phase: item.phase ?? undefined });
    } else if (item.type === 'reasoning') {
      const { id, encrypted_content: encrypted } = item;
      this.#isMarked ||= !!encrypted;
      // Nothing is stored at the vendor, so an id alone would be refused.
      this.#reading.mark('thinking', encrypted ? { id, encrypted_content: encrypted } : undefined);
    }
  }
}
