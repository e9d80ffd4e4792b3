// The conversation as the page shows it, built from stored messages and from a turn's events.
import type { MessageItem, TurnEvent } from 'ffai-agent/sdk/client';

export type Entry =
  | { kind: 'member' | 'assistant_text' | 'thinking' | 'notice'; text: string }
  | { kind: 'tool'; id: string; name: string; input: unknown; progress?: string; result?: { output: unknown; isError: boolean } };

const PARTIAL = {
  cancelled: 'Stopped.',
  timeout: 'The reply ran out of time.',
  max_tokens: 'The reply was cut off by the token limit.',
  interrupted: 'The reply was interrupted.',
  error: 'The reply broke off.',
};

const COMPACTED: Entry = { kind: 'notice', text: 'The agent now reads a shorter form of the conversation above.' };

export function withEvent(entries: Entry[], event: TurnEvent): Entry[] {
  const change = (id: string, fields: object): Entry[] =>
    entries.map((entry) => (entry.kind === 'tool' && entry.id === id ? { ...entry, ...fields } : entry));
  const last = entries.at(-1);
  switch (event.type) {
    case 'assistant_text':
    case 'thinking':
      return last?.kind === event.type
        ? entries.with(-1, { ...last, text: last.text + event.text })
        : [...entries, { kind: event.type, text: event.text }];
    case 'tool_use':
      return [...entries, { kind: 'tool', id: event.id, name: event.name, input: event.input }];
    case 'tool_progress':
      return change(event.toolUseId, { progress: event.message });
    case 'tool_result':
      return change(event.toolUseId, { result: { output: event.output, isError: event.isError } });
    case 'compact_boundary':
      return [...entries, COMPACTED];
    default:
      return entries;
  }
}

export function entriesOf(messages: MessageItem[]): Entry[] {
  const entries: Entry[] = [];
  const calls = new Map<string, Entry>();
  for (const [index, { role, kind, content, partial, refusal }] of messages.entries()) {
    if (kind === 'compaction') entries.push(COMPACTED);
    if (
      kind === 'compaction' ||
      kind === 'reminder' ||
      kind === 'continuation' ||
      (kind === 'note' && messages[index - 1]?.content[0]?.type === 'text' && messages[index - 1]!.role === 'user')
    )
      continue;
    for (const block of content) {
      const last = entries.at(-1);
      if (block.type === 'thinking') entries.push({ kind: 'thinking', text: block.thinking });
      else if (block.type === 'file') entries.push({ kind: 'notice', text: `Attached: ${block.name}` });
      else if (block.type === 'tool_use')
        calls.set(block.id, entries[entries.push({ kind: 'tool', id: block.id, name: block.name, input: block.input }) - 1]!);
      else if (block.type === 'tool_result')
        Object.assign(calls.get(block.tool_use_id) ?? {}, {
          result: { output: JSON.parse(block.content) as unknown, isError: block.is_error },
        });
      else if (messages[index - 1]?.kind === 'continuation' && last?.kind === 'assistant_text') last.text += block.text;
      else
        entries.push({ kind: role === 'assistant' ? 'assistant_text' : kind === 'note' ? 'notice' : 'member', text: block.text });
    }
    const notice = refusal ?? (partial && messages[index + 1]?.kind !== 'continuation' ? PARTIAL[partial] : undefined);
    if (notice) entries.push({ kind: 'notice', text: notice });
  }
  return entries;
}
