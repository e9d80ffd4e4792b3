// Generated from schemas/event.schema.json by `npm run types`. Do not edit.

/**
 * What a turn tells its subscribers.
 */
export type TurnEvent =
  | TurnStartedEvent
  | DeltaEvent
  | ToolUseEvent
  | ToolProgressEvent
  | ToolResultEvent
  | PermissionRequestEvent
  | AskUserEvent
  | SnapshotEvent
  | PluginEvent
  | ResultEvent
  | ConnectRequestEvent;
export type TurnEnd =
  | 'end_turn'
  | 'ask_user'
  | 'permission_required'
  | 'cancelled'
  | 'timeout'
  | 'max_iterations'
  | 'max_tokens'
  | 'quota_exceeded'
  | 'refusal'
  | 'interrupted'
  | 'error';

/**
 * Sent once the user's message is committed.
 */
export interface TurnStartedEvent {
  type: 'turn_started';
  turnId: string;
  model?: string;
}
export interface DeltaEvent {
  type: 'assistant_text' | 'thinking';
  text: string;
}
export interface ToolUseEvent {
  type: 'tool_use';
  id: string;
  name: string;
  input: {
    [k: string]: unknown;
  };
}
export interface ToolProgressEvent {
  type: 'tool_progress';
  toolUseId: string;
  message: string;
  fraction?: number;
}
export interface ToolResultEvent {
  type: 'tool_result';
  toolUseId: string;
  /**
   * The tool's JSON value, or {class, code, message}.
   */
  output: unknown;
  /**
   * Files that the call made, which the member can download.
   */
  files?: {
    id: string;
    name: string;
    mediaType: string;
    size: number;
  }[];
  isError: boolean;
  /**
   * In a shared conversation, the output that only the speaker may see. It is not stored.
   */
  private?: unknown;
}
export interface PermissionRequestEvent {
  type: 'permission_request';
  requestId: string;
  toolUseId: string;
  name: string;
  input: {
    [k: string]: unknown;
  };
  preview?: string;
  reason?: string;
}
export interface AskUserEvent {
  type: 'ask_user';
  requestId: string;
  toolUseId: string;
  question: string;
  options: string[];
}
/**
 * The turn so far, with its deltas joined. It replaces what the client holds of this turn.
 */
export interface SnapshotEvent {
  type: 'snapshot';
  turnId: string;
  events: TurnEvent[];
}
/**
 * An event that a plugin emits, with fields of its own.
 */
export interface PluginEvent {
  type: 'display' | 'failover' | 'compact_boundary' | 'subagent_started' | 'subagent_completed' | 'task_updated';
  [k: string]: unknown;
}
/**
 * How the turn ended. Always last.
 */
export interface ResultEvent {
  type: 'result';
  turnId: string;
  subtype: TurnEnd;
  /**
   * All that the assistant said in this turn.
   */
  text: string;
  usage: Usage;
  costUsd: number;
  model?: string;
  /**
   * The request that the session now waits on.
   */
  requestId?: string;
  error?: {
    code: string;
    message: string;
  };
}
/**
 * Tokens. `input` excludes the cached ones.
 */
export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}
/**
 * A tool needs the member's own credential. The turn ends as ask_user, and goes on once they have connected.
 */
export interface ConnectRequestEvent {
  type: 'connect_request';
  requestId: string;
  toolUseId: string;
  connection: string;
  title: string;
  method: 'apiKey' | 'browser';
}
