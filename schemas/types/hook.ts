// Generated from schemas/hook.schema.json by `npm run types`. Do not edit.

/**
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "HookPayload".
 */
export type HookPayload =
  | PreToolUsePayload
  | PostToolUsePayload
  | PostToolUseFailurePayload
  | PermissionRequestPayload
  | SessionStartPayload
  | SessionEndPayload
  | UserPromptSubmitPayload
  | PreCompactPayload
  | StopPayload
  | SubagentStartPayload
  | SubagentStopPayload;

/**
 * What a hook is given, and what it may return.
 */
export interface HookExchange {
  payload: HookPayload;
  reply?: HookReply;
}
/**
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "PreToolUsePayload".
 */
export interface PreToolUsePayload {
  event: 'PreToolUse';
  tool: string;
  effect: 'read' | 'internal' | 'write' | 'destructive';
  input: {
    [k: string]: unknown;
  };
}
/**
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "PostToolUsePayload".
 */
export interface PostToolUsePayload {
  event: 'PostToolUse';
  tool: string;
  effect: 'read' | 'internal' | 'write' | 'destructive';
  input: {
    [k: string]: unknown;
  };
  /**
   * The tool's JSON value.
   */
  output: unknown;
}
/**
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "PostToolUseFailurePayload".
 */
export interface PostToolUseFailurePayload {
  event: 'PostToolUseFailure';
  tool: string;
  effect: 'read' | 'internal' | 'write' | 'destructive';
  input: {
    [k: string]: unknown;
  };
  error: ToolFailure;
}
/**
 * A refusal or failure, as the model reads it.
 *
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "ToolFailure".
 */
export interface ToolFailure {
  class: 'security' | 'business' | 'system';
  code: string;
  message: string;
}
/**
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "PermissionRequestPayload".
 */
export interface PermissionRequestPayload {
  event: 'PermissionRequest';
  tool: string;
  effect: 'read' | 'internal' | 'write' | 'destructive';
  input: {
    [k: string]: unknown;
  };
}
/**
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "SessionStartPayload".
 */
export interface SessionStartPayload {
  event: 'SessionStart';
}
/**
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "SessionEndPayload".
 */
export interface SessionEndPayload {
  event: 'SessionEnd';
  reason: 'reset' | 'erased';
}
/**
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "UserPromptSubmitPayload".
 */
export interface UserPromptSubmitPayload {
  event: 'UserPromptSubmit';
  text: string;
}
/**
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "PreCompactPayload".
 */
export interface PreCompactPayload {
  event: 'PreCompact';
  /**
   * The prompt passed the threshold, the provider refused it, or someone asked.
   */
  cause: 'check' | 'overflow' | 'asked';
  /**
   * What the member or the model wants kept.
   */
  focus?: string;
}
/**
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "StopPayload".
 */
export interface StopPayload {
  event: 'Stop';
  /**
   * What the assistant said in this turn.
   */
  text: string;
  /**
   * How many more rounds hooks have asked for so far.
   */
  round: number;
}
/**
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "SubagentStartPayload".
 */
export interface SubagentStartPayload {
  event: 'SubagentStart';
  type: string;
  prompt: string;
  background: boolean;
}
/**
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "SubagentStopPayload".
 */
export interface SubagentStopPayload {
  event: 'SubagentStop';
  type: string;
  /**
   * The id of its session.
   */
  agent: string;
  status: 'completed' | 'failed' | 'timed_out' | 'out_of_budget' | 'out_of_iterations' | 'stopped';
  /**
   * Its summary.
   */
  text: string;
}
/**
 * This interface was referenced by `HookExchange`'s JSON-Schema
 * via the `definition` "HookReply".
 */
export interface HookReply {
  /**
   * "allow" grants nothing: a hook can only tighten.
   */
  decision?: 'allow' | 'ask' | 'deny';
  reason?: string;
  /**
   * PreToolUse: the arguments to use instead.
   */
  input?: {
    [k: string]: unknown;
  };
  /**
   * PostToolUse: the output to use instead.
   */
  output?: unknown;
  /**
   * UserPromptSubmit: the message to use instead.
   */
  text?: string;
  /**
   * SessionStart, UserPromptSubmit, Stop and background hooks: a note for the model. PreCompact: what the summary should keep. SubagentStart: a note for the sub-agent. SubagentStop: one for its parent.
   */
  context?: string;
  /**
   * Stop: ask for another round, in which the model reads `context`.
   */
  continue?: boolean;
}
