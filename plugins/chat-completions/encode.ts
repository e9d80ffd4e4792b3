// A request body, joined from pieces that are each serialised once.
import { memoise, type Dialect, type FileBlock, type Layout, type Message, type ModelRequest, type Wire } from 'ffai-agent/sdk';

/** What this codec keeps with a message: where its reasoning arrived, so that it goes back the same way. */
export interface Opaque {
  reasoningIn?: 'reasoning_content' | 'reasoning' | 'content';
  layout?: Layout;
}

/** These models refuse a user message that follows another, or a tool result. */
const NEEDS_BRIDGE = /stral|gemma/i;
const BRIDGE = Buffer.from(',{"role":"assistant","content":"(No reply.)"}');
/** These reason by default, and this protocol refuses them tools unless they do not. */
const REASONS_OR_CALLS = /^gpt-(5\.([6-9]|\d\d)|[6-9])/i;

const [TOOLS, END] = [Buffer.from('],"tools":['), Buffer.from(']}')];

function nativeOf({ name, mediaType, data }: FileBlock, { pdfAsImage, audioAsUrl }: Dialect): object | undefined {
  const url = `data:${mediaType};base64,${data}`;
  const isPdf = mediaType === 'application/pdf';
  if (isPdf && !pdfAsImage) return { type: 'file', file: { filename: name, file_data: url } };
  if (isPdf || mediaType.startsWith('image/')) return { type: 'image_url', image_url: { url } };
  const format = /^audio\/(mpeg|mp3)$/.test(mediaType) ? 'mp3' : /^audio\/.*wav/.test(mediaType) ? 'wav' : undefined;
  return format && { type: 'input_audio', input_audio: { data: audioAsUrl ? url : data, format } };
}

function userMessages(wire: Wire, dialect: Dialect, message: Message): object[] {
  const results = message.content.filter((block) => block.type === 'tool_result');
  if (results.length > 0)
    return results.map(({ tool_use_id: id, content }) => ({ role: 'tool', tool_call_id: wire.callId(id), content }));
  const inputs = wire.inputsOf(message, (file) => nativeOf(file, dialect));
  const content = inputs.every((input) => typeof input === 'string')
    ? inputs.join('\n\n')
    : inputs.map((input) => (typeof input === 'string' ? { type: 'text', text: input } : input));
  return [{ role: 'user', content }];
}

function assistantMessages(wire: Wire, dialect: Dialect, message: Message, isOwn: boolean): object[] {
  const parts = wire.partsOf(message);
  if (parts.length === 0) return [];
  const text = parts[0]!.type === 'text' ? parts[0]!.text : null;
  const calls = parts
    .filter((part) => part.type === 'call')
    .map(({ call: { id, name, input, opaque } }, index) => ({
      id: wire.callId(id),
      type: 'function',
      function: { name: wire.aliasOf(name), arguments: wire.json(input) },
      extra_content: (isOwn ? opaque : undefined) ?? (index === 0 ? dialect.standInExtra : undefined),
    }));
  const { reasoningIn, layout } = ((isOwn && message.opaque) || {}) as Opaque;
  const sent = {
    role: 'assistant',
    content: text,
    tool_calls: calls.length > 0 ? calls : undefined,
    reasoning_content: dialect.standInReasoning,
    thinking_blocks: wire
      .partsAsSent(message, layout)
      ?.flatMap((part) => (part.type === 'thinking' ? { ...part.data, thinking: part.data!.data ? undefined : part.text } : [])),
  };
  const thinking = message.content.find((block) => block.type === 'thinking')?.thinking;
  if (!reasoningIn || !thinking) return [sent];
  if (reasoningIn !== 'content') return [{ ...sent, [reasoningIn]: thinking }];
  const thought = { type: 'thinking', thinking: [{ type: 'text', text: thinking }] };
  return [{ ...sent, content: text ? [thought, { type: 'text', text }] : [thought] }];
}

export function encoderFor(
  wire: Wire,
  dialect: Dialect,
): (request: ModelRequest, messages: readonly Message[], from: number) => Buffer {
  const encoder = (isOwn: boolean): ((message: Message) => Uint8Array) =>
    memoise((message) =>
      wire.items(
        message.role === 'user' ? userMessages(wire, dialect, message) : assistantMessages(wire, dialect, message, isOwn),
      ),
    );
  const [ownMessage, otherMessage] = [encoder(true), encoder(false)];
  const toolsOf = wire.tools(
    ({ name, description, input }) => ({ type: 'function', function: { name, description, parameters: input } }),
    dialect.plainSchemas,
  );

  return ({ name: own, model, system, tools }, messages, from) => {
    const effort = tools.length > 0 && REASONS_OR_CALLS.test(model) ? '"reasoning_effort":"none",' : '';
    const first = system.trim() ? `{"role":"system","content":${wire.json(system)}}` : '';
    const start = `{"model":${wire.json(model)},${effort}"stream":true,"stream_options":{"include_usage":true},"messages":[${first}`;
    const parts: Uint8Array[] = [Buffer.from(start)];
    const needsBridge = NEEDS_BRIDGE.test(model);
    let followsUser = false;
    for (let index = 0; index < messages.length; index++) {
      const message = messages[index]!;
      const part = message.model === own && index >= from ? ownMessage(message) : otherMessage(message);
      if (needsBridge && part.length > 0) {
        if (followsUser && message.role === 'user' && message.content[0]?.type !== 'tool_result') parts.push(BRIDGE);
        followsUser = message.role === 'user';
      }
      parts.push(index === 0 && !first ? part.subarray(1) : part);
    }
    if (tools.length > 0) parts.push(TOOLS, toolsOf(tools));
    parts.push(END);
    return Buffer.concat(parts);
  };
}
