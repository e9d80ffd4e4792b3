// A stored reply has one block of thinking and one of text. Its layout is what restores the vendor's own blocks.
import { hash } from 'node:crypto';
import { ModelError, type CallFragment, type JsonObject, type Layout, type Message, type ModelReply } from 'ffai-agent/sdk';
import type { ModelSink, Part, Reading, ToolDefinition } from 'ffai-agent/sdk';
import { CallAssembler } from './calls.ts';
import { namesIn } from './serialise.ts';

const MOST_PARTS = 4096;

type Said = Record<'thinking' | 'text', string>;

/** Short, since it is taken before redaction and must not confirm a guess at a secret. */
const hashOf = ({ thinking, text }: Said): string => hash('sha256', `${thinking}\0${text}`).slice(0, 6);

export class Reader implements Reading {
  readonly #sink: ModelSink;
  readonly #calls: CallAssembler;
  readonly #said: Said = { thinking: '', text: '' };
  readonly #parts: Layout['parts'][number][] = [];

  constructor(sink: ModelSink, tools: readonly ToolDefinition[]) {
    this.#sink = sink;
    this.#calls = new CallAssembler(namesIn(tools));
  }

  text(delta: string): void {
    this.#said.text += delta;
    this.#sink.text(delta);
  }

  thinking(delta: string): void {
    this.#said.thinking += delta;
    this.#sink.thinking(delta);
  }

  call(fragment: CallFragment): void {
    this.#calls.add(fragment);
  }

  hint(): void {
    for (let call; (call = this.#calls.nextHint());) this.#sink.call(call);
  }

  mark(type: Part['type'], data?: JsonObject): void {
    if (this.#parts.push({ type, end: type === 'call' ? undefined : this.#said[type].length, data }) > MOST_PARTS)
      throw new ModelError('model_bad_stream', `The model's reply passed ${MOST_PARTS} parts.`);
  }

  layout(): Layout {
    return { parts: this.#parts, hash: hashOf(this.#said) };
  }

  end(reason: string | undefined, stops: ReadonlyMap<string, ModelReply['stop']>): ReturnType<Reading['end']> {
    if (!reason) throw new ModelError('model_bad_stream', "The model's stream ended before its reply did. Try again.");
    const stop = stops.get(reason.toLowerCase());
    if (!stop) throw new ModelError('model_bad_stream', `The model stopped for the reason "${reason.slice(0, 100)}". Try again.`);
    return { stop, calls: this.#calls.all(stop === 'max_tokens') };
  }
}

function saidIn({ content }: Message): Said {
  return {
    thinking: content.map((block) => (block.type === 'thinking' ? block.thinking : '')).join(''),
    text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
  };
}

export function partsOf(message: Message): Part[] {
  const text = saidIn(message).text || (message.refusal ?? '');
  const calls = message.content.filter((block) => block.type === 'tool_use').map((call) => ({ type: 'call', call }) as const);
  return text.trim() ? [{ type: 'text', text }, ...calls] : calls;
}

export function partsAsSent(message: Message, layout: Layout | undefined): Part[] | undefined {
  if (!layout || message.refusal) return undefined;
  const said = saidIn(message);
  const calls = message.content.filter((block) => block.type === 'tool_use');
  if (hashOf(said) !== layout.hash) return undefined;
  const at = { thinking: 0, text: 0, call: 0 };
  const parts = layout.parts.flatMap(({ type, end = 0, data }): Part[] => {
    if (type === 'call') return [{ type, call: calls[at.call++]!, data }];
    const text = said[type].slice(at[type], (at[type] = end));
    return (type === 'text' ? text.trim() : data) ? [{ type, text, data }] : [];
  });
  if (at.call !== calls.length || at.text !== said.text.length) return undefined;
  return parts.slice(0, parts.findLastIndex(({ type }) => type !== 'thinking') + 1);
}
