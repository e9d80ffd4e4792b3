// Reads the messages of a request, in either protocol.
import { Problem } from 'ffai-agent/sdk';
import { invalid, textAt, unsupported } from './errors.ts';
import { OWN_TOOLS } from './parameters.ts';
import type { Body, InlineFile, Part, Protocol } from './protocol.ts';

const MOST_CHARS = 2_000_000;
const NAME_CHARS = 255;

export interface Said {
  readonly role: 'user' | 'assistant';
  readonly text: string;
  readonly files: readonly InlineFile[];
}

export interface Conversation {
  /** The system and developer messages, wherever they stood. */
  readonly instructions: string;
  readonly history: readonly Said[];
  /** All that the user said after the last reply. */
  readonly message: Said;
}

export const neverFetched = (at: string): Problem =>
  unsupported(at, 'A URL is never fetched, and a file id is not known here. Send the bytes in Base64.');

export function inlineFile(name: unknown, usualName: string, data: unknown, at: string): InlineFile {
  const base64 = textAt(data, at);
  if (/[^\w+/=\s-]/.test(base64)) throw invalid(at, 'must be Base64.');
  const given =
    typeof name === 'string'
      ? name
          .slice(0, NAME_CHARS)
          .toWellFormed()
          .replace(/\p{Cc}/gu, ' ')
          .trim()
      : '';
  return { name: given || usualName, base64 };
}

function contentOf(
  protocol: Protocol,
  content: string | Part[] | null | undefined,
  at: string,
  takesFiles: boolean,
): Omit<Said, 'role'> {
  if (!Array.isArray(content)) return { text: content ?? '', files: [] };
  const [texts, files] = [[] as string[], [] as InlineFile[]];
  for (const [index, part] of content.entries()) {
    const file =
      part.type === 'text' ? void texts.push(textAt(part.text, `${at}/${index}/text`)) : protocol.partOf(part, `${at}/${index}`);
    if (file && !takesFiles) throw unsupported(`${at}/${index}`, 'Only a user message can have files.');
    if (file) files.push(file);
  }
  return { text: texts.join('\n\n'), files };
}

const isEmpty = ({ text, files }: Said): boolean => text.trim() === '' && files.length === 0;

export function conversationIn(protocol: Protocol, { system, messages }: Body): Conversation {
  const instructions = [contentOf(protocol, system, '/system', false).text];
  const runs: { role: Said['role']; said: Said[] }[] = [];
  for (const [index, { role, content, tool_calls: calls, function_call: call }] of messages.entries()) {
    const at = `/messages/${index}`;
    if (role === 'tool' || role === 'function' || call || (Array.isArray(calls) && calls.length > 0))
      throw unsupported(at, OWN_TOOLS);
    const read = contentOf(protocol, content, `${at}/content`, role === 'user');
    if (role !== 'user' && role !== 'assistant') instructions.push(read.text);
    else if (runs.at(-1)?.role === role) runs.at(-1)!.said.push({ role, ...read });
    else runs.push({ role, said: [{ role, ...read }] });
  }
  const all = runs.map(({ role, said }) => ({
    role,
    text: said.map(({ text }) => text).join('\n\n'),
    files: said.flatMap(({ files }) => files),
  }));
  const message = all.pop();
  if (message?.role !== 'user' || isEmpty(message))
    throw invalid('/messages', 'must end with a user message that is not blank. A reply cannot be begun for the model.');
  const conversation = { instructions: instructions.filter(Boolean).join('\n\n').trim(), history: all, message };
  if (all.reduce((chars, { text }) => chars + text.length, conversation.instructions.length + message.text.length) > MOST_CHARS)
    throw new Problem(
      413,
      'body_too_large',
      `/messages can have ${MOST_CHARS.toLocaleString('en')} characters of text. Send less.`,
    );
  return conversation;
}
