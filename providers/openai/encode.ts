// A Responses request, joined from pieces that are each serialised once.
import { memoise, type FileBlock, type Layout, type Message, type ModelRequest, type Part, type Wire } from 'ffai-agent/sdk';

export interface Opaque {
  layout?: Layout;
}

const [TOOLS, END] = [Buffer.from('],"tools":['), Buffer.from(']}')];

function nativeOf({ name, mediaType, data }: FileBlock): object | undefined {
  const url = `data:${mediaType};base64,${data}`;
  if (mediaType === 'application/pdf') return { type: 'input_file', filename: name, file_data: url };
  return /^image\/(png|jpeg|gif|webp)$/.test(mediaType) ? { type: 'input_image', image_url: url, detail: 'auto' } : undefined;
}

function userItems(wire: Wire, message: Message): object[] {
  const results = message.content.filter((block) => block.type === 'tool_result');
  if (results.length > 0)
    return results.map(({ tool_use_id: id, content }) => ({
      type: 'function_call_output',
      call_id: wire.callId(id),
      output: content,
    }));
  const inputs = wire.inputsOf(message, nativeOf);
  return [
    { role: 'user', content: inputs.map((input) => (typeof input === 'string' ? { type: 'input_text', text: input } : input)) },
  ];
}

function itemOf(wire: Wire, part: Part): object {
  if (part.type === 'call') {
    const { id, name, input } = part.call;
    return {
      type: 'function_call',
      ...part.data,
      call_id: wire.callId(id),
      name: wire.aliasOf(name),
      arguments: wire.json(input),
    };
  }
  const { text, data } = part;
  if (part.type === 'thinking') return { type: 'reasoning', ...data, summary: text ? [{ type: 'summary_text', text }] : [] };
  if (!data) return { role: 'assistant', content: text };
  return {
    type: 'message',
    ...data,
    role: 'assistant',
    status: 'completed',
    content: [{ type: 'output_text', text, annotations: [] }],
  };
}

export function encoderFor(
  wire: Wire,
): (request: ModelRequest, messages: readonly Message[], from: number, summarises: boolean) => Buffer {
  const encoder = (isOwn: boolean): ((message: Message) => Uint8Array) =>
    memoise((message) => {
      if (message.role === 'user') return wire.items(userItems(wire, message));
      const layout = isOwn ? (message.opaque as Opaque | undefined)?.layout : undefined;
      return wire.items((wire.partsAsSent(message, layout) ?? wire.partsOf(message)).map((part) => itemOf(wire, part)));
    });
  const [ownMessage, otherMessage] = [encoder(true), encoder(false)];
  // Strict mode, the default here, would make every optional argument required.
  const toolsOf = wire.tools(({ name, description, input }) => ({
    type: 'function',
    name,
    description,
    parameters: input,
    strict: false,
  }));

  return ({ name: own, model, can, system, tools }, messages, from, summarises) => {
    const reasons = can.thinking && !model.includes('-chat');
    const settings = wire.json({
      model,
      stream: true,
      store: false,
      include: reasons ? ['reasoning.encrypted_content'] : undefined,
      reasoning: reasons && summarises ? { summary: 'auto' } : undefined,
    });
    // As a message and not as `instructions`, which three events of each reply would repeat.
    const first = system.trim() ? `{"role":"system","content":${wire.json(system)}}` : '';
    const parts: Uint8Array[] = [Buffer.from(`${settings.slice(0, -1)},"input":[${first}`)];
    for (const [index, message] of messages.entries()) {
      const part = message.model === own && index >= from ? ownMessage(message) : otherMessage(message);
      parts.push(index === 0 && !first ? part.subarray(1) : part);
    }
    if (tools.length > 0) parts.push(TOOLS, toolsOf(tools));
    parts.push(END);
    return Buffer.concat(parts);
  };
}
