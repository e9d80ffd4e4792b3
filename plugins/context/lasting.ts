// What outlasts a compaction word for word.
import { estimateTokens, tokensIn, type CatalogTool, type ToolUseBlock } from 'ffai-agent/sdk';
import { resultIn, type Shown } from './view.ts';

interface Candidate {
  readonly indices: number[];
  readonly tokens: number;
  /** The lowest is the first to be given room. */
  readonly rank: number;
}

/**
 * The indices of the latest note on each topic, the notes that came with the current message, and the calls of `lasting`
 * tools with their results, as far as the room goes.
 */
export function lastingIn(shown: readonly Shown[], current: number, tools: readonly CatalogTool[], room: number): Set<number> {
  const lasts = new Map(tools.map(({ name, lasting }) => [name, lasting]));
  const calls = new Map<string, [index: number, call: ToolUseBlock]>();
  const candidates = new Map<string, Candidate>();
  let withCurrent = current;
  for (const { index, message } of shown) {
    for (const block of message.content) if (block.type === 'tool_use') calls.set(block.id, [index, block]);
    if (message.kind === 'note') {
      const isWithCurrent = index === withCurrent + 1;
      if (isWithCurrent) withCurrent = index;
      if (isWithCurrent || message.topic)
        candidates.set(`note ${message.topic ?? index}`, { indices: [index], tokens: tokensIn(message), rank: 1 });
    }
    const result = resultIn(message);
    const [madeAt, call] = (result?.is_error === false && calls.get(result.tool_use_id)) || [];
    if (!call || !lasts.get(call.name)) continue;
    const [input, isLatest] = [JSON.stringify(call.input), lasts.get(call.name) === 'latest'];
    const tokens = tokensIn(message) + estimateTokens(call.name + input);
    candidates.set(`call ${call.name} ${isLatest || input}`, { indices: [madeAt!, index], tokens, rank: isLatest ? 0 : 1 });
  }
  const ranked = [...candidates.values()].sort((a, b) => a.rank - b.rank || b.indices[0]! - a.indices[0]!);
  return new Set(ranked.flatMap(({ indices, tokens }) => (tokens > room ? [] : ((room -= tokens), indices))));
}
