import type { Usage } from '../../schemas/types/event.ts';
import type { Message } from '../../schemas/types/message.ts';
import type { Caller, Org, PermissionMode, Rights } from '../identity.ts';
import type { JsonObject } from '../json.ts';
import type { Awaitable, NamedTool } from '../points.ts';
import type { ModelError, ToolDefinition } from '../provider.ts';
import type { BatchRow } from './database.ts';
import type { PluginInfo } from './host.ts';
import type { Caps, SessionInfo } from './journal.ts';

export interface Orgs {
  /** Under two seconds old, and current on the replica that changed it. */
  get(id: string): Awaitable<Org | undefined>;
  /** A row that makes a commit fail as `rights` if the organisation has changed since this snapshot. */
  fence(org: Org): BatchRow;
  /** Forgets the snapshot, after a fence has shown it to be stale. */
  drop(id: string): void;
}

export interface Callers {
  /** Nothing for a member or an organisation that is suspended or gone. */
  rights(caller: Caller): Awaitable<Rights | undefined>;
}

export interface Verdict {
  readonly decision: 'allow' | 'confirm' | 'deny';
  /** What decided, such as `mode:default`. It goes into the audit. */
  readonly source: string;
  readonly reason?: string;
}

/** All that a verdict depends on, but for the call. */
export interface Situation {
  readonly rights: Rights;
  readonly channel: string;
  readonly mode: PermissionMode;
  readonly plan: boolean;
}

export type CatalogTool = NamedTool & { readonly plugin: PluginInfo };

export interface Policy {
  allowsMode(rights: Rights, mode: PermissionMode): Awaitable<boolean>;
  /** Return the same array for as long as the answer is the same. */
  visible(situation: Situation, tools: readonly CatalogTool[]): Awaitable<readonly CatalogTool[]>;
  decide(situation: Situation, tool: CatalogTool, input: JsonObject): Awaitable<Verdict>;
  /** Whether a rule, such as a hook's `if`, covers this call. A doubtful call is covered unless the rule is one that allows. */
  matches(rule: string, tool: string, input: JsonObject, isAllowing?: boolean): boolean;
  /** Throws a `Problem` that says why a rule cannot be read. */
  checkRule(rule: string): void;
  /** Whether the permission and conditions of something that is not a tool, such as a command, are met. */
  isAvailable(situation: Situation, what: Pick<CatalogTool, 'plugin' | 'permission' | 'availability'>): Awaitable<boolean>;
}

export interface Route {
  readonly provider: string;
  readonly model: string;
  /** The context window, in tokens. */
  readonly window: number;
  readonly reason: string;
}

export interface Spender {
  readonly rights: Rights;
  readonly session: SessionInfo;
}

export interface Budget {
  /** Asked before every model call. */
  check(spender: Spender): Awaitable<{ allowed: true; isNearLimit?: boolean } | { allowed: false; reason: string }>;
  /** Prices a model call. The rows are committed with its audit event. */
  charge(spender: Spender, route: Route, usage: Usage): Awaitable<{ costUsd: number; rows: readonly BatchRow[] }>;
  /** Counts a tool call that ran. */
  tally(spender: Spender, tool: string, hasFailed: boolean): readonly BatchRow[];
  caps(rights: Rights): Awaitable<Caps>;
}

export interface RouteQuery {
  readonly rights: Rights;
  /** `turn`, or what a call outside the loop is for. */
  readonly purpose: string;
  /** The `provider/model` that the caller asked for. */
  readonly model?: string;
  /** A quota's soft limit has been passed, so a cheaper model is wanted. */
  readonly isNearLimit: boolean;
}

export interface FailedCall {
  readonly route: Route;
  readonly error: ModelError;
  /** This one included. */
  readonly failures: number;
  /** An estimate. */
  readonly promptTokens: number;
  /** Whether the prompt held earlier turns, which a smaller window would leave out. */
  readonly hasHistory: boolean;
}

export interface Router {
  /** Throws a `Problem` when no model can serve. */
  route(query: RouteQuery): Awaitable<Route>;
  /** What to try after a call failed before any output. Nothing ends the turn. */
  recover(query: RouteQuery, failed: FailedCall): Awaitable<{ route: Route; delayMs: number } | undefined>;
}

export interface Conversation {
  readonly rights: Rights;
  readonly channel: string;
  readonly session: SessionInfo;
  readonly messages: readonly Message[];
}

export interface Context {
  /** A changed fact that the model should know. It is stored as a message, so that the prompt only grows at its end. */
  remind(conversation: Conversation): Awaitable<string | undefined>;
  /** `tools` are all that may be called. Those that it returns are the ones that the model is shown. */
  build(
    conversation: Conversation,
    route: Route,
    tools: readonly CatalogTool[],
  ): Awaitable<{ system: string; messages: readonly Message[]; tools: readonly ToolDefinition[] }>;
}

export interface Secrets {
  /** An organisation's secrets by name. The map is the same until one changes. */
  of(org: string): Awaitable<ReadonlyMap<string, string>>;
}
