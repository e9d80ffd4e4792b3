import type { Message } from 'ffai-agent/sdk';
import type { TodoList } from './entities.ts';

/** Rounds from an update to the first reminder, and from one reminder to the next. */
const [FIRST, AGAIN] = [3, 10];

/** The list is read from the latest write that succeeded, which outlasts any compaction. */
export function remindOfOpen(messages: readonly Message[], topic: string): string | undefined {
  const succeeded = new Set<string>();
  let [rounds, due] = [0, FIRST];
  for (const message of messages.toReversed()) {
    if (message.topic === topic && due === FIRST) due = rounds < AGAIN ? Infinity : AGAIN;
    for (const block of message.content.toReversed()) {
      if (block.type === 'tool_result' && !block.is_error) succeeded.add(block.tool_use_id);
      if (block.type !== 'tool_use' || block.name !== 'todos_write' || !succeeded.has(block.id)) continue;
      const open = (block.input as Partial<TodoList>).todos?.filter(({ status }) => status !== 'done') ?? [];
      const next = open.find(({ status }) => status === 'in_progress') ?? open[0];
      if (!next || rounds < due) return undefined;
      return `Your to-do list has not been updated lately. Items still open: ${open.length}, starting with ${JSON.stringify(next.text)}. If the work has moved on, update it with todos_write, with one item in progress.`;
    }
    if (message.role === 'assistant') rounds++;
  }
  return undefined;
}
