// What the two vendors' protocols have in common.
import type { JsonObject, Points, Usage } from 'ffai-agent/sdk';

export interface InlineFile {
  readonly name: string;
  readonly base64: string;
}

export interface Part extends JsonObject {
  readonly type: string;
}

/** As the routes' schema guarantees it. */
export interface Body extends JsonObject {
  readonly model: string;
  readonly messages: readonly (JsonObject & { role: string; content?: string | Part[] | null })[];
  readonly system?: string | Part[] | null;
  readonly stream?: boolean | null;
  readonly stream_options?: { include_usage?: boolean } | null;
  readonly max_tokens?: number | null;
  readonly max_completion_tokens?: number | null;
}

export type Finish = 'end' | 'length' | 'refusal';

export interface Head {
  /** The turn's. */
  readonly id: string;
  readonly model: string;
  /** Our own field of a reply, for programs. */
  readonly ffai: JsonObject;
}

export interface Ending extends Head {
  readonly finish: Finish;
  readonly usage: Usage;
}

export type ErrorForm = Points['errorForms']['handler'];

export interface Frames {
  opening(): string;
  text(delta: string): string;
  closing(ending: Ending): string;
  failure(problem: Parameters<ErrorForm>[0]): string;
}

export interface Protocol {
  /** Parameters that are honoured, or that say nothing about the reply. */
  readonly taken: readonly string[];
  /** Parameters that are taken only with one of these values, which ask for nothing. */
  readonly idle: Readonly<Record<string, readonly unknown[]>>;
  /** Whom the program says that it asks for. */
  userOf(body: Body): unknown;
  /** Reads a part that is not text. `at` is its place in the body. Nothing leaves it out. */
  partOf(part: Part, at: string): InlineFile | undefined;
  replyOf(text: string, ending: Ending): object;
  framesOf(head: Head, body: Body): Frames;
}
