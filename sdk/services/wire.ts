// What providers are built from.
import type { FileBlock, Message, ToolUseBlock } from '../../schemas/types/message.ts';
import type { JsonObject } from '../json.ts';
import type { Embedder, Endpoint, ModelCall, ModelError, ModelList, ModelReply, ModelRequest } from '../provider.ts';
import type { ModelSink, Prompt, Provider, ToolDefinition } from '../provider.ts';

/** One address of an endpoint, with its headers. */
export interface Target {
  readonly endpoint: Endpoint;
  readonly origin: string;
  readonly path: string;
  readonly headers: string[];
}

/** Reads the events of one reply. */
export interface Decoder {
  /** Returns true for the last event. */
  read(data: string, event?: string): boolean;
  /** The reply would stand if the connection broke now. */
  readonly hasFinished: boolean;
  reply(): ModelReply;
}

export interface CallFragment {
  readonly index?: number | null;
  readonly id?: string | null;
  readonly name?: string;
  readonly text?: string;
  readonly opaque?: unknown;
}

/** How a reply was divided, with what the vendor attached to each part. It holds none of the text, so it is fit for `opaque`. */
export interface Layout {
  readonly parts: readonly { type: 'thinking' | 'text' | 'call'; end?: number; data?: JsonObject }[];
  readonly hash: string;
}

export type Part = { readonly data?: JsonObject } & (
  { readonly type: 'thinking' | 'text'; readonly text: string } | { readonly type: 'call'; readonly call: ToolUseBlock }
);

/** Passes a reply on to its sink, and keeps its calls and its layout. */
export interface Reading extends Pick<ModelSink, 'text' | 'thinking'> {
  call(fragment: CallFragment): void;
  /** Tells the sink of the calls that look whole. */
  hint(): void;
  /** Ends a part. */
  mark(type: Part['type'], data?: JsonObject): void;
  layout(): Layout;
  /** Looks the vendor's reason up in `stops`, and throws if there is none or it is not there. */
  end(
    reason: string | undefined,
    stops: ReadonlyMap<string, ModelReply['stop']>,
  ): Pick<ModelReply, 'stop'> & { calls: ModelCall[] };
}

/** What every protocol needs. */
export interface Wire {
  /** From a request that a vendor's package has built. Only the headers that a call needs are kept. */
  target(endpoint: Endpoint, built: { url: string; req: { headers: Headers } }): Target;
  stream(target: Target, body: Buffer, decoder: Decoder, sink: ModelSink, signal: AbortSignal): Promise<ModelReply>;
  /** The JSON reply to a GET, or with a body to a POST. It must hold a list under `data`. */
  list<Item>(target: Target, signal: AbortSignal, body?: object): Promise<JsonObject & { data: Item[] }>;
  /** Follows `has_more` from page to page, up to a limit. */
  pages<Item extends { id: string }>(targetAfter: (id?: string) => Promise<Target>, signal: AbortSignal): Promise<Item[]>;
  /** For an error that arrives inside a stream. */
  error(error: unknown): ModelError;
  /** A vendor's number of tokens, or else zero. */
  count(value: unknown): number;
  reading(sink: ModelSink, tools: readonly ToolDefinition[]): Reading;

  /**
   * Calls `send` with messages in an order that every vendor takes. Those from the index `from` on may carry their opaque
   * data back. If the vendor refuses that data, it sends once more without, and the reply notes that for later calls.
   */
  converse(request: ModelRequest, send: (messages: Prompt['messages'], from: number) => Promise<ModelReply>): Promise<ModelReply>;
  /** A reply as it came, unless redaction has changed it since. Thinking that nothing follows is left out. */
  partsAsSent(message: Message, layout: Layout | undefined): Part[] | undefined;
  /** A reply's text and calls alone. */
  partsOf(message: Message): Part[];
  /** A user message's texts, and its files in the form that `native` gives or else as text. It is never empty. */
  inputsOf<T extends object>(message: Message, native: (file: FileBlock & { data: string }) => T | undefined): (string | T)[];
  /** A tool's name in a form that every vendor takes. A `Reading` reverses it. */
  aliasOf(name: string): string;
  callId(id: string): string;
  /** JSON without lone surrogates. */
  json(value: unknown): string;
  /** The items as JSON, each after a comma. */
  items(items: readonly object[]): Uint8Array;
  /** Makes a function that serialises tools, each once, joined by commas. `shape` is given aliases and adapted schemas. */
  tools(shape: (tool: ToolDefinition) => object, plainSchemas?: boolean): (tools: readonly ToolDefinition[]) => Uint8Array;
}

/** Where a vendor departs from Chat Completions. Pass the same object each time. */
export interface Dialect {
  /** It takes no references, unions or exclusive bounds in a tool's schema. */
  readonly plainSchemas?: boolean;
  /** The `extra_content` of a reply's first call, where that has none of its own. */
  readonly standInExtra?: object;
  /** The `reasoning_content` of a reply that has none of its own. */
  readonly standInReasoning?: string;
  readonly pdfAsImage?: boolean;
  readonly audioAsUrl?: boolean;
  /** The header for the key, if not `Authorization`. */
  readonly keyHeader?: string;
  /** For an address that is given without a path. */
  readonly basePath?: string;
  /** The most texts in one request for embeddings. */
  readonly batch?: number;
}

export interface ChatCompletions {
  speak(dialect: Dialect): {
    readonly provider: Provider;
    readonly embedder: Embedder;
    readonly models: ModelList;
    /** Another path of the same API, such as `/responses`. */
    readonly target: (endpoint: Endpoint, path: string) => Promise<Target>;
  };
}
