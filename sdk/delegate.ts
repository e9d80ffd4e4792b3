import { randomUUID } from 'node:crypto';
import type { ResultEvent, Usage } from '../schemas/types/event.ts';
import type { Suspended, ToolCall } from './call.ts';
import { isUuid } from './json.ts';
import type { ParkedCall } from './services/journal.ts';
import type { Opener, TurnHandle, TurnOptions, Turns } from './services/turns.ts';

export type Errand = Omit<TurnOptions, 'caller' | 'sessionId' | 'channel' | 'parent'> & Pick<Opener, 'text' | 'context'>;

export const addUsage = (a: Usage, b: Usage): Usage => ({
  input: a.input + b.input,
  output: a.output + b.output,
  cacheRead: a.cacheRead + b.cacheRead,
  cacheWrite: a.cacheWrite + b.cacheWrite,
});

type Delegated = { sessionId: string; requestId: string };

/** The child's request that a parked call has passed up, if it has. */
export function delegatedBy({ suspension }: ParkedCall): Delegated | undefined {
  const state = suspension?.state as Partial<Delegated> | null | undefined;
  return isUuid(state?.sessionId ?? '') && state!.requestId ? (state as Delegated) : undefined;
}

/**
 * Runs a child session for a tool call. A request of the child's becomes the call's own: return `suspended`, and call
 * this again when the handler is resumed, which hands the answer down. `follow` is given each of the child's turns.
 * Give a new UUID as `sessionId` to know the child's session beforehand.
 */
export async function delegate(
  turns: Turns,
  call: ToolCall,
  errand: Errand & { readonly sessionId?: string },
  follow?: (turn: TurnHandle, session: string) => void,
): Promise<{ suspended: Suspended } | { suspended?: undefined; session: string; result: ResultEvent }> {
  const asked = call.resumed?.state as Delegated | undefined;
  const child = { caller: call.caller, parent: call, sessionId: asked?.sessionId ?? errand.sessionId ?? randomUUID() };
  const turn = await (asked
    ? turns.answer({ ...child, requestId: asked.requestId, answer: call.resumed!.answer })
    : turns.start({ ...errand, ...child, channel: call.channel }));
  follow?.(turn, child.sessionId);
  const { request, ...result } = await turn.done;
  return request
    ? { suspended: call.suspend(request.ask, { sessionId: child.sessionId, requestId: request.id }) }
    : { session: child.sessionId, result };
}
