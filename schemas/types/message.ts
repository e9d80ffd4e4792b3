// Generated from schemas/message.schema.json by `npm run types`. Do not edit.

/**
 * This interface was referenced by `Message`'s JSON-Schema
 * via the `definition` "Block".
 */
export type Block = TextBlock | ThinkingBlock | ToolUseBlock | ToolResultBlock;

/**
 * One stored message, in a form that belongs to no provider.
 */
export interface Message {
  role: 'user' | 'assistant';
  content: Block[];
  at: string;
  /**
   * Set on a user message that the member did not type, and on the reply after which the model forgets all before.
   */
  kind?: 'note' | 'reminder' | 'continuation' | 'reset';
  /**
   * The provider/model that wrote it.
   */
  model?: string;
  /**
   * Why the reply is not whole.
   */
  partial?: 'cancelled' | 'timeout' | 'max_tokens' | 'interrupted' | 'error';
  /**
   * What the model said when it declined.
   */
  refusal?: string;
  /**
   * Data that goes back to the provider that made it, and to no other.
   */
  opaque?: unknown;
}
/**
 * This interface was referenced by `Message`'s JSON-Schema
 * via the `definition` "TextBlock".
 */
export interface TextBlock {
  type: 'text';
  text: string;
}
/**
 * This interface was referenced by `Message`'s JSON-Schema
 * via the `definition` "ThinkingBlock".
 */
export interface ThinkingBlock {
  type: 'thinking';
  thinking: string;
}
/**
 * This interface was referenced by `Message`'s JSON-Schema
 * via the `definition` "ToolUseBlock".
 */
export interface ToolUseBlock {
  type: 'tool_use';
  id: string;
  name: string;
  input: {
    [k: string]: unknown;
  };
  /**
   * Data that goes back to the provider that made it, and to no other.
   */
  opaque?: unknown;
}
/**
 * This interface was referenced by `Message`'s JSON-Schema
 * via the `definition` "ToolResultBlock".
 */
export interface ToolResultBlock {
  type: 'tool_result';
  tool_use_id: string;
  /**
   * The tool's output as JSON text.
   */
  content: string;
  is_error: boolean;
}
