import type { IncomingMessage, ServerResponse } from 'node:http';
import type { HookPayload, HookReply } from '../schemas/types/hook.ts';
import type { CliSpec, DescribedSpec, HookSpec, ToolSpec } from '../schemas/types/manifest.ts';
import type { CallContext, ToolCall } from './call.ts';
import type { Actor, Caller, Org, Principal, Rights } from './identity.ts';
import type { JsonObject, JsonSchema } from './json.ts';
import type { Provider } from './provider.ts';
import type { TrailSource } from './services/audit.ts';
import type { Situation } from './services/guards.ts';

export type Awaitable<T> = T | Promise<T>;

/** A tool as the catalog holds it, under its one public name. */
export type NamedTool = Readonly<ToolSpec> & { readonly name: string };

export interface RouteSpec {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With `{name}` for a parameter. `{org}` must be the caller's organisation, or any that exists for the operator. */
  path: string;
  summary: string;
  /** Any of `public`, `operator`, `member` and permission codes. The default is `member`. */
  access?: string[];
  /** Makes it a list with `?cursor=` and `?limit=`, and says what its cursors look like. `reply` then describes one item. */
  list?: 'number' | 'uuid' | 'text';
  /** The schemas of query parameters, which are all text. Any other parameter is refused. */
  query?: Record<string, JsonSchema>;
  body?: JsonSchema;
  /** The body is a file of this media type, such as `text/csv`. */
  upload?: string;
  /** The media types of the files that it can answer with. */
  download?: string[];
  reply?: JsonSchema;
  /** The status of a reply with a body. The default is 200; a handler that returns nothing gives 204. */
  status?: number;
  /** It speaks SCIM, which has its own media type and form of errors. */
  errors?: 'scim';
  /** It can answer with server-sent events. */
  stream?: boolean;
}

export interface RouteRequest {
  /** Absent on a public route. */
  readonly principal?: Principal;
  readonly actor: Actor;
  /** The member who asks. Reading it throws a 403 for anyone else. */
  readonly caller: Caller;
  /** The organisation in the path, or else the member's. Reading it throws when there is neither. */
  readonly org: Org;
  readonly params: Readonly<Record<string, string>>;
  readonly page: { readonly cursor?: string; readonly limit: number };
  /** Reads and validates the body. Check that the caller may see the object first: 404 comes before 400. */
  body<T>(): Promise<T>;
  bytes(): Promise<Buffer>;
  readonly query: Readonly<Record<string, string | undefined>>;
  /** The client's IP address, as the trusted proxies report it. */
  readonly address: string;
  /** Answers with a file, as fast as the client reads it. */
  download(name: string, type: string, chunks: AsyncIterable<string>): Promise<void>;
  /** Answers with a CSV file that spreadsheets open as UTF-8, and in which no cell becomes a formula. */
  downloadCsv(name: string, columns: readonly string[], rows: Iterable<object> | AsyncIterable<object>): Promise<void>;
  readonly raw: IncomingMessage;
  /** For headers. A handler that sends the head itself owns the response from then on. */
  readonly response: ServerResponse;
}

export interface CliCall {
  readonly args: readonly string[];
  readonly options: Readonly<Record<string, unknown>>;
  /** Where the command was typed, which may not be where it runs. */
  readonly cwd: string;
  print(line: string): void;
}

/** The contribution points, each with what a manifest says of an entry and what the factory returns for it. */
export interface Points {
  /** The input is `never` so that a handler can declare the type that its schema guarantees. */
  tools: { spec: ToolSpec; handler: (input: never, call: ToolCall) => unknown };
  /** Return the same array for as long as its tools are the same. */
  toolSources: { spec: DescribedSpec; handler: (rights: Rights) => Awaitable<readonly NamedTool[]> };
  executors: { spec: DescribedSpec; handler: (tool: NamedTool, input: JsonObject, call: ToolCall) => unknown };
  hooks: { spec: HookSpec; handler: (payload: HookPayload, call: CallContext) => Awaitable<HookReply | void> };
  providers: { spec: DescribedSpec; handler: Provider };
  /** The name is the command's words, such as `plugin add`. */
  cli: { spec: CliSpec; handler: (call: CliCall) => Awaitable<void> };
  /** Runs when a server starts, in the order of the lock. */
  startup: { spec: DescribedSpec; handler: (print: (line: string) => void) => Awaitable<void> };
  /** Applied in the order of the manifest, without loading the plugin. */
  migrations: { spec: { sql: string }; handler: never };
  routes: { spec: RouteSpec; handler: (request: RouteRequest) => unknown };
  /** Permission codes. `roles` names the built-in roles that hold one unless an admin says otherwise. */
  permissions: { spec: { description: string; roles?: ('member' | 'auditor')[] }; handler: never };
  /** Kinds of condition for a tool's `availability`. Anything but `true` makes the tool unavailable. */
  conditions: { spec: DescribedSpec; handler: (value: unknown, situation: Situation) => Awaitable<boolean> };
  /** What becomes of a table's rows. One with an `org` column is exported and deleted with its organisation unless this says otherwise. */
  tables: { spec: { private?: boolean; outlastsOrg?: boolean; erasedWith?: ('member' | 'session')[] }; handler: never };
  /** Where `ffai audit verify` finds the stored trail of each organisation. */
  trails: { spec: DescribedSpec; handler: () => AsyncIterable<[org: string, source: TrailSource]> };
  /** Text that must not change during a session, so that the provider's cache holds. */
  promptSections: { spec: { text: string }; handler: never };
  /** `cron` has five fields, in UTC. A job can run again after a crash. */
  jobs: { spec: { description: string; cron?: string }; handler: (data: never) => Awaitable<void> };
}
