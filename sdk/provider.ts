import type { Usage } from '../schemas/types/event.ts';
import type { Message } from '../schemas/types/message.ts';
import type { CallContext } from './call.ts';
import { memoise, type JsonSchema } from './json.ts';

export interface ToolDefinition {
  readonly name: string;
  readonly description: string;
  readonly input: JsonSchema;
}

/** Messages and tool definitions never change, so a provider can serialise each once and keep it by identity. */
export interface ModelRequest {
  /** The name within the provider. */
  readonly model: string;
  readonly system: string;
  /** Each tool result is a user message of its own. All of them follow their calls, though not always in order. */
  readonly messages: readonly Message[];
  readonly tools: readonly ToolDefinition[];
}

export interface ModelCall {
  readonly name: string;
  /** The text as the model wrote it. The kernel parses it. */
  readonly arguments: string;
  /** The token limit ended the reply inside this call. */
  readonly cutOff?: boolean;
  /** Stored on the `tool_use` block. */
  readonly opaque?: unknown;
}

export interface ModelSink {
  text(delta: string): void;
  thinking(delta: string): void;
  /** A hint that the next call, counting from the first, looks whole, so that a read can start early. */
  call(call: ModelCall): void;
  /** The provider sent something else. It holds off the stall watchdog. */
  alive(): void;
}

export interface ModelReply {
  readonly stop: 'end' | 'max_tokens' | 'refusal';
  /** Every call, hinted or not. */
  readonly calls: readonly ModelCall[];
  /** Absent when the provider reported none, which is not the same as zero. */
  readonly usage?: Usage;
  readonly refusal?: string;
  /** Stored on the message. */
  readonly opaque?: unknown;
}

/** Streams one reply. It rejects with a `ModelError`, or with the signal's reason. */
export type Provider = (request: ModelRequest, sink: ModelSink, context: CallContext) => Promise<ModelReply>;

export type ModelErrorCode =
  | 'model_auth'
  | 'model_rate_limited'
  | 'model_overloaded'
  | 'model_unreachable'
  | 'model_bad_request'
  | 'model_context_overflow'
  | 'model_bad_stream'
  | 'model_stalled'
  | 'model_not_allowed';

export class ModelError extends Error {
  override readonly name = 'ModelError';
  readonly code: ModelErrorCode;
  readonly retryAfterMs?: number;

  constructor(code: ModelErrorCode, message: string, retryAfterMs?: number) {
    super(message);
    this.code = code;
    this.retryAfterMs = retryAfterMs;
  }
}

/** About four ASCII characters make a token, and any other character about one. */
export const estimateTokens = (text: string): number =>
  Math.ceil(text.length / 4 + (Buffer.byteLength(text) - text.length) * 0.375);

export const tokensIn: (message: Message) => number = memoise(({ content }) =>
  content.reduce((tokens, block) => {
    if (block.type === 'tool_use') return tokens + estimateTokens(block.name + JSON.stringify(block.input));
    return (
      tokens + estimateTokens(block.type === 'text' ? block.text : block.type === 'thinking' ? block.thinking : block.content)
    );
  }, 4),
);
