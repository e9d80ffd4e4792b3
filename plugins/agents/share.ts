import type { Amount, Message, TaskGraph, ToolCall } from 'ffai-agent/sdk';
import { SPAWN } from './terms.ts';
import type { Used } from './used.ts';

/** The spawns of the latest reply that it still waits for. */
function openSpawns(messages: readonly Message[]): number {
  const blocks = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant')).flatMap(({ content }) => content);
  const ended = new Set(blocks.map((block) => block.type === 'tool_result' && block.tool_use_id));
  return blocks.filter(
    (block) => block.type === 'tool_use' && block.name === SPAWN && !block.input.background && !ended.has(block.id),
  ).length;
}

/**
 * Lowers a child's budget to an equal part of what its parent has left and has not promised to others, with one part kept for the parent's own reply. A
 * child's cost is stored with its result, so the parts never add up to more, whenever each of them is worked out.
 */
export async function shareOf({ journal, tasks }: Used, call: ToolCall, wanted: Amount): Promise<Amount> {
  const { budget } = (await journal.status(call.session.id))!.info;
  if (budget?.tokens === undefined && budget?.usd === undefined) return wanted;
  const held = await tasks.held({ ...call.caller, session: call.session.id }, 'subagents');
  const { info, messages } = (await journal.load(call.session.id))!;
  const parts = Math.max(1, openSpawns(messages)) + 1;
  const part = (kind: keyof Amount): number =>
    Math.max(0, (budget[kind] ?? Infinity) - info.spent[kind] - (held[kind] ?? 0)) / parts;
  return {
    tokens: Math.min(wanted.tokens ?? Infinity, Math.floor(part('tokens'))),
    usd: budget.usd === undefined ? undefined : part('usd'),
  };
}

/** Read from the transcript, which has the spawns before any of them is given its share. */
export async function heldBySpawns({ journal }: Used, { session }: TaskGraph, left: Amount): Promise<Amount> {
  const spawns = openSpawns((await journal.load(session))?.messages ?? []);
  const held = (kind: keyof Amount): number => ((left[kind] ?? 0) * spawns) / (spawns + 1);
  return { tokens: held('tokens'), usd: held('usd') };
}
