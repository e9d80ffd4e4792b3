import type { Dispatcher } from 'undici';
import type { Usage } from '../schemas/types/event.ts';
import type { Message } from '../schemas/types/message.ts';
import type { CallContext } from './call.ts';
import type { JsonSchema } from './json.ts';

export type Capability = 'tools' | 'vision' | 'pdf' | 'audio' | 'thinking' | 'caching' | 'structuredOutput';

/** Where a profile's requests go. The object is the same until the profile changes, so what is worked out from it can be kept. */
export interface Endpoint {
  readonly baseUrl: string;
  readonly apiKey?: string;
  readonly preset?: string;
  /** Behind the egress guard, unless the operator set the address. */
  readonly dispatcher: Dispatcher;
}

export interface Model {
  /** `profile/model`. A message whose `model` is this was written by it, so that message's opaque data is its own. */
  readonly name: string;
  readonly provider: string;
  /** The name within the provider. */
  readonly model: string;
  /** The context window, in tokens. */
  readonly window: number;
  /** The longest reply in tokens, where that is known. */
  readonly maxOutput?: number;
  readonly can: Readonly<Record<Capability, boolean>>;
  /** Set for a provider whose manifest has an `endpoint`. */
  readonly endpoint?: Endpoint;
}

export interface ToolDefinition {
  readonly name: string;
  readonly description: string;
  readonly input: JsonSchema;
}

/** Messages and tool definitions never change, so a provider can serialise each once and keep it by identity. */
export interface Prompt {
  readonly system: string;
  /**
   * Each tool result is a user message of its own. All of them follow their calls, though not always in order. When no
   * tools are offered, calls and results are text.
   */
  readonly messages: readonly Message[];
  readonly tools: readonly ToolDefinition[];
}

export type ModelRequest = Model & Prompt;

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

/** One vector for each text, in their order. It rejects as a `Provider` does. */
export type Embedder = (
  request: Model & { readonly texts: readonly string[] },
  context: CallContext,
) => Promise<{ vectors: Float32Array[]; usage?: Usage }>;

/** The models that an endpoint says it has, with whatever else it tells of them. It rejects as a `Provider` does. */
export type ModelList = (endpoint: Endpoint, signal: AbortSignal) => Promise<FoundModel[]>;

export type FoundModel = Pick<Model, 'model'> &
  Partial<Pick<Model, 'window' | 'maxOutput'>> & { readonly can?: Partial<Model['can']> };

export type ModelErrorCode =
  | 'model_auth'
  | 'model_rate_limited'
  | 'model_overloaded'
  | 'model_unreachable'
  | 'model_bad_request'
  | 'model_not_found'
  | 'model_content_filter'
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
