// Who asks, in one shape for a tool call and a REST request. Nothing in it comes from their input.
import type { Member, RouteRequest, ToolCall } from './index.ts';
import { Problem } from './problem.ts';

export interface Asker {
  readonly org: string;
  readonly member: Member;
}

export const askerOfCall = ({ org, member }: ToolCall): Asker => ({ org: org.id, member });

export function askerOfRequest({ principal }: RouteRequest): Asker {
  if (principal?.kind !== 'member') throw new Problem(403, 'forbidden', "This needs a member's key.");
  return { org: principal.org.id, member: principal.member };
}

/** An empty header is refused: whoever sent it counts on a protection that they would not have. */
export function idempotencyKeyOf({ raw }: RouteRequest): string | undefined {
  const key = raw.headers['idempotency-key'] as string | undefined;
  if (key !== undefined && (key.length < 1 || key.length > 255))
    throw new Problem(400, 'invalid_header', 'Idempotency-Key must have 1 to 255 characters.');
  return key;
}
