// What a child's stored messages say of its work.
import type { Journal, Message, ToolFailure } from 'ffai-agent/sdk';
import type { Row } from '../graph/rows.ts';

export interface Left {
  /** A call's output, or a sub-agent's last reply. */
  readonly value?: unknown;
  /** Of the calls that its last message made. */
  readonly failures: readonly ToolFailure[];
}

/** A reply that was cut off and continued reads on without a break. */
function lastReplyIn(messages: readonly Message[]): string {
  let from = messages.findLastIndex(({ role }) => role === 'assistant');
  while (messages[from - 1]?.kind === 'continuation') from -= 2;
  return messages
    .slice(Math.max(0, from))
    .flatMap(({ role, content }) => content.map((block) => (role === 'assistant' && block.type === 'text' ? block.text : '')))
    .join('');
}

export async function leftBy(journal: Journal, { kind, body: { child } }: Row): Promise<Left> {
  const messages = (child && (await journal.load(child))?.messages) || [];
  const results = messages
    .slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
    .flatMap(({ content }) => content.filter((block) => block.type === 'tool_result'));
  const failures = results.filter(({ is_error }) => is_error).map(({ content }) => JSON.parse(content) as ToolFailure);
  if (kind === 'agent') return { value: lastReplyIn(messages), failures };
  return { value: results[0]?.is_error === false ? JSON.parse(results[0].content) : undefined, failures };
}
