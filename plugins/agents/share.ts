import type { Amount, Journal, Message, ToolCall } from 'ffai-agent/sdk';
import { SPAWN } from './terms.ts';

/** The spawns of the latest reply that it still waits for. */
function openSpawns(messages: readonly Message[]): number {
  const blocks = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant')).flatMap(({ content }) => content);
  const ended = new Set(blocks.map((block) => block.type === 'tool_result' && block.tool_use_id));
  return blocks.filter((block) => block.type === 'tool_use' && block.name === SPAWN && !ended.has(block.id)).length;
}

/**
 * Lowers a child's budget to an equal part of what its parent has left, with one part kept for the parent's own reply. A
 * child's cost is stored with its result, so the parts never add up to more, whenever each of them is worked out.
 */
export async function shareOf(journal: Journal, call: ToolCall, wanted: Amount): Promise<Amount> {
  const { budget } = (await journal.status(call.session.id))!.info;
  if (budget?.tokens === undefined && budget?.usd === undefined) return wanted;
  const { info, messages } = (await journal.load(call.session.id))!;
  const parts = Math.max(1, openSpawns(messages)) + 1;
  const part = (kind: keyof Amount): number => Math.max(0, (budget[kind] ?? Infinity) - info.spent[kind]) / parts;
  return {
    tokens: Math.min(wanted.tokens ?? Infinity, Math.floor(part('tokens'))),
    usd: budget.usd === undefined ? undefined : part('usd'),
  };
}
