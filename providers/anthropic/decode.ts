import type Anthropic from '@anthropic-ai/sdk';
import type { Decoder, ModelReply, Reading, Usage, Wire } from 'ffai-agent/sdk';
import type { Opaque } from './encode.ts';

const STOPS = new Map<string, ModelReply['stop']>([
  ['end_turn', 'end'],
  ['tool_use', 'end'],
  ['stop_sequence', 'end'],
  ['max_tokens', 'max_tokens'],
  ['model_context_window_exceeded', 'max_tokens'],
  ['refusal', 'refusal'],
]);

export class MessagesDecoder implements Decoder {
  readonly #wire: Wire;
  readonly #reading: Reading;
  readonly #prefix: number;
  readonly #open = new Map<number, Anthropic.ContentBlock>();
  #isSigned = false;
  #reason: string | undefined;
  #refusal: string | undefined;
  #usage: Usage | undefined;

  constructor(wire: Wire, reading: Reading, prefix: number) {
    this.#wire = wire;
    this.#reading = reading;
    this.#prefix = prefix;
  }

  get hasFinished(): boolean {
    return this.#reason !== undefined;
  }

  read(data: string): boolean {
    const event = JSON.parse(data) as Anthropic.RawMessageStreamEvent | Anthropic.ErrorResponse;
    switch (event.type) {
      case 'content_block_delta':
        this.#readDelta(event);
        break;
      case 'content_block_start':
        this.#start(event);
        break;
      case 'content_block_stop':
        this.#stop(event.index);
        break;
      case 'message_start':
        this.#count(event.message.usage);
        break;
      case 'message_delta':
        this.#reason = event.delta.stop_reason ?? this.#reason;
        this.#refusal = event.delta.stop_details?.explanation ?? undefined;
        this.#count(event.usage);
        break;
      case 'error':
        throw this.#wire.error(event.error);
    }
    return event.type === 'message_stop';
  }

  reply(): ModelReply {
    const { stop, calls } = this.#reading.end(this.#reason, STOPS);
    const opaque: Opaque | undefined = this.#isSigned ? { layout: this.#reading.layout(), prefix: this.#prefix } : undefined;
    return { stop, calls, usage: this.#usage, refusal: stop === 'refusal' ? this.#refusal : undefined, opaque };
  }

  #start({ index, content_block: block }: Anthropic.RawContentBlockStartEvent): void {
    this.#open.set(index, block);
    if (block.type === 'text') this.#reading.text(block.text ?? '');
    else if (block.type === 'thinking') this.#reading.thinking(block.thinking ?? '');
    else if (block.type === 'tool_use') this.#reading.call({ index, id: block.id, name: block.name });
  }

  #readDelta({ index, delta }: Anthropic.RawContentBlockDeltaEvent): void {
    if (delta.type === 'text_delta') return this.#reading.text(delta.text ?? '');
    if (delta.type === 'thinking_delta') return this.#reading.thinking(delta.thinking ?? '');
    const block = this.#open.get(index);
    if (delta.type === 'signature_delta' && block?.type === 'thinking') block.signature = delta.signature;
    // The vendor's own tools stream their input too, and are not ours to run.
    if (delta.type !== 'input_json_delta' || block?.type !== 'tool_use' || !delta.partial_json) return;
    block.input = undefined;
    this.#reading.call({ index, text: delta.partial_json });
  }

  #stop(index: number): void {
    const block = this.#open.get(index);
    this.#open.delete(index);
    if (block?.type === 'text') this.#reading.mark('text');
    else if (block?.type === 'thinking') this.#sign(block.signature ? { signature: block.signature } : undefined);
    else if (block?.type === 'redacted_thinking') this.#sign({ data: block.data });
    else if (block?.type === 'tool_use') {
      // A gateway may give the whole input at the start. An empty one could be a call that the token limit cut off.
      if (Object.keys(block.input ?? {}).length > 0) this.#reading.call({ index, text: JSON.stringify(block.input) });
      this.#reading.mark('call');
      this.#reading.hint();
    }
  }

  #sign(data: Record<string, string> | undefined): void {
    this.#isSigned ||= data !== undefined;
    this.#reading.mark('thinking', data);
  }

  /** Later counts replace earlier ones, and may leave some out. */
  #count(usage: Anthropic.MessageDeltaUsage | undefined): void {
    if (!usage) return;
    const [{ count }, before] = [this.#wire, this.#usage];
    const counted = {
      input: count(usage.input_tokens ?? before?.input),
      output: count(usage.output_tokens ?? before?.output),
      cacheRead: count(usage.cache_read_input_tokens ?? before?.cacheRead),
      cacheWrite: count(usage.cache_creation_input_tokens ?? before?.cacheWrite),
    };
    if (Object.values(counted).some(Boolean)) this.#usage = counted;
  }
}
