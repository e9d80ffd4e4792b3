// A request body, joined from pieces that are each serialised once.
import { hash } from 'node:crypto';
import { memoise, type Message, type ModelRequest, type ToolDefinition } from 'ffai-agent/sdk';

/** What this codec keeps with a message: where its reasoning arrived, so that it goes back the same way. */
export interface Opaque {
  reasoningIn?: 'reasoning_content' | 'reasoning' | 'content';
}

/** Vendors take only these characters in a tool's name. Any other name gets an alias, which `namesIn` reverses. */
const aliasOf = (name: string): string =>
  /^[\w-]{1,64}$/.test(name) ? name : `${name.replace(/[^\w-]/g, '_').slice(0, 55)}_${hash('sha256', name).slice(0, 8)}`;

export const namesIn = memoise((tools: readonly ToolDefinition[]) => new Map(tools.map(({ name }) => [aliasOf(name), name])));

/** Nine letters and digits: the one form of id that every vendor accepts. */
const wireId = (id: string): string => Number.parseInt(id.slice(-12), 16).toString(36).padStart(9, '0').slice(-9);

/** Vendors refuse JSON that holds a lone surrogate, and would go on refusing the session that has one. */
function json(value: unknown): string {
  const text = JSON.stringify(value);
  return text.includes('\\ud')
    ? JSON.stringify(value, (_key, item: unknown) => (typeof item === 'string' ? item.toWellFormed() : item))
    : text;
}

function wireMessages({ role, content, refusal, opaque }: Message, isOwn: boolean): object[] {
  const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('') || (refusal ?? '');
  if (role === 'user') {
    const results = content.filter((block) => block.type === 'tool_result');
    return results.length > 0
      ? results.map((result) => ({ role: 'tool', tool_call_id: wireId(result.tool_use_id), content: result.content }))
      : [{ role, content: text }];
  }
  const calls = content
    .filter((block) => block.type === 'tool_use')
    .map(({ id, name, input, opaque: extra }) => ({
      id: wireId(id),
      type: 'function',
      function: { name: aliasOf(name), arguments: JSON.stringify(input) },
      extra_content: isOwn ? extra : undefined,
    }));
  if (text === '' && calls.length === 0) return [];
  const message = { role, content: text || null, tool_calls: calls.length > 0 ? calls : undefined };
  const thinking = content.find((block) => block.type === 'thinking')?.thinking;
  const field = isOwn && thinking ? (opaque as Opaque | undefined)?.reasoningIn : undefined;
  if (field !== 'content') return [field ? { ...message, [field]: thinking } : message];
  return [
    {
      ...message,
      content: [{ type: 'thinking', thinking: [{ type: 'text', text: thinking }] }, ...(text ? [{ type: 'text', text }] : [])],
    },
  ];
}

/** Not `Buffer.from`, whose results share a pool: each one that is kept would keep a whole slab alive. */
const utf8 = new TextEncoder();

const encoder = (isOwn: boolean): ((message: Message) => Uint8Array) =>
  memoise((message) =>
    utf8.encode(
      wireMessages(message, isOwn)
        .map((wire) => `,${json(wire)}`)
        .join(''),
    ),
  );
const [ownMessage, otherMessage] = [encoder(true), encoder(false)];

const oneTool = memoise(({ name, description, input }: ToolDefinition) =>
  json({
    type: 'function',
    function: { name: aliasOf(name), description, parameters: { properties: {}, ...input, $schema: undefined } },
  }),
);
const ending = memoise((tools: readonly ToolDefinition[]) =>
  utf8.encode(tools.length > 0 ? `],"tools":[${tools.map(oneTool).join()}]}` : ']}'),
);

/** Mistral's models refuse a user message straight after a tool result, as a cancelled turn leaves them. */
const NEEDS_BRIDGE = /stral/i;
const BRIDGE = Buffer.from(',{"role":"assistant","content":"(No reply.)"}');

export function encodeRequest({ name: own, model, system, messages, tools }: ModelRequest): Buffer {
  const start = `{"model":${json(model)},"stream":true,"stream_options":{"include_usage":true},"messages":[{"role":"system","content":${json(system)}}`;
  const parts: Uint8Array[] = [Buffer.from(start)];
  const needsBridge = NEEDS_BRIDGE.test(model);
  let followsResult = false;
  for (const message of messages) {
    const part = message.model === own ? ownMessage(message) : otherMessage(message);
    if (needsBridge && part.length > 0) {
      const isResult = message.content[0]?.type === 'tool_result';
      if (followsResult && message.role === 'user' && !isResult) parts.push(BRIDGE);
      followsResult = isResult;
    }
    parts.push(part);
  }
  parts.push(ending(tools));
  return Buffer.concat(parts);
}
