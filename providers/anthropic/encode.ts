// A Messages request, joined from pieces that are each serialised once.
import { crc32 } from 'node:zlib';
import { memoise, type FileBlock, type Layout, type Message, type ModelRequest, type Part, type Wire } from 'ffai-agent/sdk';
import { maxTokensOf, thinksAdaptively } from './models.ts';

export interface Opaque {
  layout?: Layout;
  /** A checksum of all that was sent before this reply. Its thinking is valid only after the same again. */
  prefix?: number;
}

/** A message's blocks, each after a comma. */
interface Piece {
  readonly bytes: Uint8Array;
  readonly sum: number;
}

const OPENS = {
  user: Buffer.from(']},{"role":"user","content":['),
  assistant: Buffer.from(']},{"role":"assistant","content":['),
};
const [TOOLS, END] = [Buffer.from(']}],"tools":['), Buffer.from(']}]}')];
/** Takes the place of a block's closing brace. */
const MARK = Buffer.from(',"cache_control":{"type":"ephemeral"}}');

const chain = (prefix: number, sum: number): number => (Math.imul(prefix, 0x01000193) + sum) | 0;

function nativeOf({ mediaType, data }: FileBlock): object | undefined {
  const type =
    mediaType === 'application/pdf' ? 'document' : /^image\/(png|jpeg|gif|webp)$/.test(mediaType) ? 'image' : undefined;
  return type && { type, source: { type: 'base64', media_type: mediaType, data } };
}

function userBlocks(wire: Wire, message: Message): object[] {
  const results = message.content.filter((block) => block.type === 'tool_result');
  if (results.length > 0)
    return results.map(({ type, tool_use_id: id, content, is_error }) => ({
      type,
      tool_use_id: wire.callId(id),
      content,
      is_error,
    }));
  return wire.inputsOf(message, nativeOf).map((input) => (typeof input === 'string' ? { type: 'text', text: input } : input));
}

function blockOf(wire: Wire, part: Part): object {
  if (part.type === 'call')
    return { type: 'tool_use', id: wire.callId(part.call.id), name: wire.aliasOf(part.call.name), input: part.call.input };
  if (part.type === 'text') return { type: 'text', text: part.text };
  return part.data!.signature
    ? { type: 'thinking', thinking: part.text, ...part.data }
    : { type: 'redacted_thinking', ...part.data };
}

export function encoderFor(
  wire: Wire,
): (request: ModelRequest, messages: readonly Message[], from: number) => { body: Buffer; prefix: number } {
  const encoder = (isSigned: boolean): ((message: Message) => Piece) =>
    memoise((message) => {
      const parts = (): Part[] =>
        (isSigned && wire.partsAsSent(message, (message.opaque as Opaque).layout)) || wire.partsOf(message);
      const bytes = wire.items(message.role === 'user' ? userBlocks(wire, message) : parts().map((part) => blockOf(wire, part)));
      return { bytes, sum: crc32(bytes) };
    });
  const [signed, unsigned] = [encoder(true), encoder(false)];
  const toolsOf = wire.tools(({ name, description, input }) => ({
    name,
    description,
    input_schema: input,
    // Otherwise a long argument arrives all at once, after a silence that looks like a stall.
    eager_input_streaming: true,
  }));
  const sumOf = memoise((bytes: Uint8Array) => crc32(bytes));

  /**
   * The four cache marks go on the tools, which members share; on the system prompt; where the request before this one
   * ended, since the API looks back only twenty blocks for it; and at the end, for the next request.
   */
  return (request, messages, from) => {
    const { name: own, model, can, system, tools } = request;
    // A lone question is never continued, and writing to the cache costs more than not.
    const caches = can.caching && (tools.length > 0 || messages.length > 1);
    const settings = wire.json({
      model,
      stream: true,
      max_tokens: maxTokensOf(request),
      thinking: thinksAdaptively(request) ? { type: 'adaptive', display: 'summarized' } : undefined,
      system: system.trim()
        ? [{ type: 'text', text: system, cache_control: caches ? { type: 'ephemeral' } : undefined }]
        : undefined,
    });
    const parts: Uint8Array[] = [Buffer.from(`${settings.slice(0, -1)},"messages":[{"role":"user","content":[`)];
    const add = (bytes: Uint8Array, isMarked: boolean): number =>
      isMarked && caches ? parts.push(bytes.subarray(0, -1), MARK) : parts.push(bytes);
    const offered = toolsOf(tools);
    const endedAt = messages.findLastIndex(({ role }) => role === 'assistant') - 1;
    let prefix = crc32(system, sumOf(offered));
    let role: Message['role'] | undefined;
    for (const [index, message] of messages.entries()) {
      const isValid = message.model === own && index >= from && (message.opaque as Opaque | undefined)?.prefix === prefix;
      const { bytes, sum } = isValid ? signed(message) : unsigned(message);
      if (bytes.length === 0) continue;
      if (role && message.role !== role) parts.push(OPENS[message.role]);
      add(message.role === role ? bytes : bytes.subarray(1), index === endedAt || index === messages.length - 1);
      role = message.role;
      prefix = chain(prefix, sum);
    }
    if (tools.length > 0) {
      parts.push(TOOLS);
      add(offered, true);
    }
    parts.push(tools.length > 0 ? END.subarray(2) : END);
    return { body: Buffer.concat(parts), prefix };
  };
}
