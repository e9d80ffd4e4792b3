// Puts a history into a shape that no vendor refuses.
import { describeFile, type FileBlock, type Message, type Prompt, type Wire } from 'ffai-agent/sdk';
import { Refusal } from './errors.ts';

/** How vendors word the refusal of a signature or of encrypted reasoning. */
const ABOUT_REASONING = /signature|thinking`? block|encrypted.content|type 'reasoning'|'reasoning' item|'rs_/i;

const said = (text: string): Message => ({ role: 'user', content: [{ type: 'text', text }], at: '' });
const [OPENING, CLOSING] = [said('(The conversation so far.)'), said('Go on.')];

const answers = ({ content }: Message): string | undefined =>
  content[0]?.type === 'tool_result' ? content[0].tool_use_id : undefined;

/** Nearly every history is, and is then not copied. */
function isInOrder(messages: Prompt['messages']): boolean {
  for (let index = 0; index < messages.length;)
    for (const block of messages[index++]!.content)
      if (block.type === 'tool_use' && (index === messages.length || answers(messages[index++]!) !== block.id)) return false;
  return messages[0]?.role === 'user' && messages.at(-1)!.role === 'user';
}

/** Results go straight after their calls and in the same order, before whatever was noted in between. */
function ordered(messages: Prompt['messages']): Message[] {
  const list: Message[] = messages[0]?.role === 'user' ? [] : [OPENING];
  for (let index = 0; index < messages.length;) {
    const message = messages[index++]!;
    list.push(message);
    if (message.content.at(-1)?.type !== 'tool_use') continue;
    const [results, others] = [new Map<string, Message>(), [] as Message[]];
    for (; messages[index]?.role === 'user'; index++) {
      const id = answers(messages[index]!);
      if (id) results.set(id, messages[index]!);
      else others.push(messages[index]!);
    }
    for (const block of message.content)
      if (block.type === 'tool_use' && results.has(block.id)) list.push(results.get(block.id)!);
    list.push(...others);
  }
  if (list.at(-1)!.role !== 'user') list.push(CLOSING);
  return list;
}

const hasOpaque = ({ opaque, content }: Message): boolean =>
  !!opaque || content.some((block) => 'opaque' in block && block.opaque);

export const converse: Wire['converse'] = async ({ name, messages: given }, send) => {
  const messages = isInOrder(given) ? given : ordered(given);
  const from = messages.findLastIndex(({ model, opaque }) => model === name && (opaque as { afresh?: true } | undefined)?.afresh);
  try {
    return await send(messages, from);
  } catch (error) {
    const isAboutReasoning =
      error instanceof Refusal && error.code === 'model_bad_request' && ABOUT_REASONING.test(error.message);
    if (!isAboutReasoning || !messages.some((message, index) => index >= from && message.model === name && hasOpaque(message)))
      throw error;
  }
  const reply = await send(messages, messages.length);
  return { ...reply, opaque: { ...(reply.opaque as object | undefined), afresh: true } };
};

export function inputsOf<T>({ content }: Message, native: (file: FileBlock & { data: string }) => T | undefined): (string | T)[] {
  const inputs = content.flatMap((block): (string | T)[] => {
    if (block.type !== 'file') return block.type === 'text' && block.text.trim() ? [block.text] : [];
    const file = block.data ? native({ ...block, data: block.data }) : undefined;
    return file ? [`The attached file ${JSON.stringify(block.name)}:`, file] : [describeFile(block)];
  });
  return inputs.length > 0 ? inputs : ['(An empty message.)'];
}
