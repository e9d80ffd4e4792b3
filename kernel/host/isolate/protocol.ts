// What the server and a sandbox process say to each other. Values cross as JSON text.
import type { WebReply, WebRequest } from '../../../sdk/index.ts';

/** The one function through which an isolate reaches its process. */
export type Bridge = (name: string, ...args: unknown[]) => unknown;

/** `main` and the other files are ES modules, by their paths in the plugin's folder. */
export interface Code {
  readonly digest: string;
  readonly main: string;
  readonly files: Readonly<Record<string, string>>;
}

export interface Bounds {
  readonly cpuMs: number;
  readonly memoryMb: number;
}

export type ToChild =
  /** `code` comes only when the child has said that it lacks it. */
  | { type: 'call'; id: number; digest: string; code?: Code; bounds: Bounds; json: string }
  | { type: 'reply'; id: number; digest: string; json: string }
  | { type: 'cancel'; id: number };

export type FromChild =
  | { type: 'done' | 'host'; id: number; json: string }
  | { type: 'lacks' | 'cancelled'; id: number }
  | { type: 'unavailable'; id: 0; reason: string };

/** The `json` of a `done` or a `reply`. An error with a status is a `Problem`. */
export interface Settled {
  value?: unknown;
  error?: { message: string; code?: string; status?: number };
}

/** The `json` of a `call`. With no `handler`, the module's default export is called, and otherwise it is the factory. */
export interface Entry {
  handler?: [point: string, name: string];
  /** The methods of each service that the factory is given. */
  services?: Record<string, readonly string[]>;
  /** Only compile it. */
  isCheck?: boolean;
  input?: unknown;
  context?: object;
}

/** The `json` of a `host`. Without `request`, no reply is awaited. */
export interface HostCall {
  request?: number;
  name: string;
  args: unknown[];
}

/** The request of a `web.fetch`. A body that JSON cannot carry stands beside it. */
export interface SentRequest {
  request: WebRequest;
  base64?: string;
  form?: string;
}

export type SentReply = Omit<WebReply, 'text' | 'bytes'> & { base64: string };
