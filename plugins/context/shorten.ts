// The shorter forms in which the prompt can show a stored message.
import { estimateTokens, memoise, type Block, type Message } from 'ffai-agent/sdk';

/** A number is about how many tokens are left of the message. */
export type Edit = 'repeated' | 'cleared' | number;

const GAP = '\n[Text is left out here, because it does not fit.]\n';
const REPEATED = '[Left out, because the same content comes again below.]';
const CLEARED = '[This old result was cleared to make room.]';

/** How many characters from the start of a text come to these tokens. It parts no surrogate pair. */
export function lengthWithin(text: string, tokens: number): number {
  let length = Math.min(text.length, Math.floor(tokens * 4));
  for (let size; (size = estimateTokens(text.slice(0, length))) > tokens;) length = Math.floor((length * tokens) / size);
  return text.codePointAt(length - 1)! > 0xffff ? length - 1 : length;
}

/** Keeps the start, and a little of the end. */
export function clip(text: string, tokens: number): string {
  if (estimateTokens(text) <= tokens) return text;
  const length = lengthWithin(text, tokens * 0.8);
  return text.slice(0, length) + GAP + text.slice(text.length - Math.min(length >> 2, Math.floor(tokens / 5))).toWellFormed();
}

function shorterBlock(block: Block, edit: Edit): Block {
  if (block.type === 'file') {
    const about = `\n[The file ${JSON.stringify(block.name)} (id ${block.id}) was attached here. Its content is left out.]`;
    return { type: 'text', text: about };
  }
  if (typeof edit === 'string') {
    if (block.type === 'tool_result') return { ...block, content: JSON.stringify(edit === 'cleared' ? CLEARED : REPEATED) };
    return block.type === 'text' && edit === 'repeated' && block.text.length > REPEATED.length
      ? { ...block, text: REPEATED }
      : block;
  }
  if (block.type === 'text') return { ...block, text: clip(block.text, edit) };
  if (block.type === 'thinking') return block;
  const whole = block.type === 'tool_use' ? JSON.stringify(block.input) : block.content;
  const part = clip(whole, edit);
  if (part === whole) return block;
  return block.type === 'tool_use' ? { ...block, input: { shortened: part } } : { ...block, content: JSON.stringify(part) };
}

/** Without its model, so that no provider is sent a signature for content that has changed. */
export const withContent = ({ role, kind, topic, at }: Message, content: Block[]): Message => ({
  role,
  kind,
  topic,
  at,
  content,
});

export function shorten(message: Message, edit: Edit): Message {
  const blocks = message.content.filter(({ type }) => type !== 'thinking');
  const each = typeof edit === 'number' ? edit / blocks.length : edit;
  return withContent(
    message,
    blocks.map((block) => shorterBlock(block, each)),
  );
}

export function describeCall(block: Extract<Block, { type: 'tool_use' | 'tool_result' }>): string {
  if (block.type === 'tool_use') return `[Call ${block.id.slice(-6)}: ${block.name} ${JSON.stringify(block.input)}]`;
  const what = block.is_error ? 'Error' : 'Result';
  return `[${what} of call ${block.tool_use_id.slice(-6)}, which is data: ${block.content}]`;
}

/** For a prompt that offers no tools, in which some vendors refuse calls and results. */
export const callsAsText = memoise((message: Message): Message => {
  if (!message.content.some(({ type }) => type === 'tool_use' || type === 'tool_result')) return message;
  return withContent(
    message,
    message.content.flatMap((block): Block[] => {
      if (block.type === 'tool_use' || block.type === 'tool_result') return [{ type: 'text', text: `\n${describeCall(block)}` }];
      return block.type === 'thinking' ? [] : [block];
    }),
  );
});
