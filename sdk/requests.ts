import type { JsonObject } from './json.ts';

/** What a suspended call asks of the member. */
export type Ask =
  | { kind: 'permission'; name: string; input: JsonObject; preview?: string; reason?: string }
  | { kind: 'connect'; connection: string; title: string; method: 'apiKey' | 'browser' }
  | { kind: 'question'; question: string; options: string[] };

/** A question takes text, or `deny` to decline it. The others take a decision. */
export type Answer = { decision: 'allow' | 'deny'; text?: undefined } | { text: string; decision?: undefined };

export interface OpenRequest {
  id: string;
  sessionId: string;
  toolUseId: string;
  ask: Ask;
  createdAt: string;
  expiresAt: string;
}

/** What a member may see of a stored request. */
export const publicRequest = ({ id, sessionId, toolUseId, ask, createdAt, expiresAt }: OpenRequest): OpenRequest => ({
  id,
  sessionId,
  toolUseId,
  ask,
  createdAt,
  expiresAt,
});
