// How a call stands that had to ask the member. It is read from storage alone, so any replica can tell.
import { setTimeout as sleep } from 'node:timers/promises';
import { notFound, type Caller, type JsonObject, type OpenRequest, type Sessions, type ToolCall } from 'ffai-agent/sdk';
import type { ServerUsed } from './used.ts';

const LOOK_EVERY_MS = { first: 50, most: 1000 };

export type Standing =
  | { state: 'waiting'; request: OpenRequest }
  | { state: 'running'; requestId: string }
  | { state: 'ended'; tool: string; output: unknown; isError: boolean };

export interface Patience {
  ms: number;
  signal: AbortSignal;
  /** Without it, only a call that runs is waited for. */
  forMember?: boolean;
}

/** The call that a session was made for. */
export async function callIn(
  sessions: Sessions,
  caller: Caller,
  id: string,
): Promise<{ name: string; input: JsonObject } | undefined> {
  const { items } = await sessions.messages(caller, id, { limit: 1 });
  return items[0]?.content.find((block) => block.type === 'tool_use');
}

async function endOf(sessions: Sessions, caller: Caller, id: string): Promise<Standing> {
  const blocks = (await sessions.messages(caller, id, { limit: 2 })).items.flatMap(({ content }) => content);
  const [use, result] = [blocks.find((block) => block.type === 'tool_use'), blocks.find((block) => block.type === 'tool_result')];
  if (!use || !result) throw notFound('request');
  return { state: 'ended', tool: use.name, output: JSON.parse(result.content), isError: result.is_error };
}

export async function standingOf(
  sessions: Sessions,
  caller: Caller,
  requestId: string,
  { ms, signal, forMember }: Patience,
): Promise<Standing> {
  const [id, giveUpAt] = [await sessions.sessionOf(caller, requestId), Date.now() + ms];
  for (let pause = LOOK_EVERY_MS.first; ; pause = Math.min(2 * pause, LOOK_EVERY_MS.most)) {
    const { kind, request, running } = await sessions.get(caller, id);
    // A token for /mcp opens none of the member's conversations.
    if (kind !== 'call') throw notFound('request');
    if (!request && !running) return endOf(sessions, caller, id);
    const isOver = signal.aborted || Date.now() >= giveUpAt;
    if (request && (isOver || !forMember || request.id !== requestId.toLowerCase())) return { state: 'waiting', request };
    if (isOver) return { state: 'running', requestId };
    await sleep(pause, undefined, { signal }).catch(() => undefined);
  }
}

export const resultTool =
  ({ sessions }: ServerUsed) =>
  (
    { requestId, waitSeconds = 0 }: { requestId: string; waitSeconds?: number },
    { caller, signal }: ToolCall,
  ): Promise<Standing> =>
    standingOf(sessions, caller, requestId, { ms: waitSeconds * 1000, signal, forMember: true });
