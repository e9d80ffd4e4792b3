import type { FileBlock } from '../schemas/types/message.ts';
import type { Display } from './display.ts';
import type { Caller, Member } from './identity.ts';
import type { JsonObject } from './json.ts';
import type { Answer, Ask } from './requests.ts';
import type { SessionInfo } from './services/journal.ts';

/** What the host tells every handler that runs for a member. */
export interface CallContext {
  readonly caller: Caller;
  readonly org: { readonly id: string; readonly name: string };
  readonly member: Member;
  /** A call made outside any conversation has a session of kind `call`, which holds its chain and its request. */
  readonly session: Pick<SessionInfo, 'id' | 'kind' | 'folder' | 'shared'>;
  readonly turnId: string;
  readonly channel: string;
  /** The organisation's config for this plugin, with its defaults, and outside a sandbox each `secret://NAME` resolved. */
  readonly config: JsonObject;
  /** How many tool calls this one is nested in. */
  readonly depth: number;
  /** Of the tool that is being called. */
  readonly effect?: 'read' | 'internal' | 'write' | 'destructive';
  readonly signal: AbortSignal;
}

/** Made by `ToolCall.suspend` alone. */
export interface Suspended {
  readonly ask: Ask;
  readonly state?: unknown;
}

export interface ToolCall extends CallContext {
  readonly id: string;
  /** The same when a suspended call is resumed. Pass it to the system that the tool writes to. */
  readonly idempotencyKey: string;
  /** Set when the handler runs again because its request was answered, possibly on another replica. */
  readonly resumed?: { readonly answer: Answer; readonly state: unknown };
  progress(message: string, fraction?: number): void;
  /** Shows the member a display once the call has succeeded. The model is not given it. Where nothing can show it, it is dropped. */
  show(display: Display): void;
  /** Gives the member and the model a file once the call has succeeded. `files.give` stores one and calls this. */
  attach(file: FileBlock): void;
  /** Return this to end the turn with a stored request. `state` is JSON, and comes back in `resumed`. */
  suspend(ask: Ask, state?: unknown): Suspended;
}
