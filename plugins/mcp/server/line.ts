import type { Notification, ProgressToken } from '@modelcontextprotocol/server';
import type { JsonObject } from 'ffai-agent/sdk';
import type { Visitor } from './visitor.ts';

/** The way back to the client during one call, with what the call brought beside its arguments. */
export interface Line {
  readonly visitor: Visitor;
  readonly signal: AbortSignal;
  readonly progressToken?: ProgressToken;
  readonly requestState?: string;
  readonly inputResponses?: JsonObject;
  /** With an `id` it is a request, whose reply comes in a POST of its own. */
  send(message: Notification & { id?: string }): void;
}
