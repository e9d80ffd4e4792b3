import type { Usage } from '../../schemas/types/event.ts';
import type { Message } from '../../schemas/types/message.ts';
import type { Caller, Member, Org, PermissionMode, Rights } from '../identity.ts';
import type { JsonObject } from '../json.ts';
import type { Awaitable, NamedTool } from '../points.ts';
import type { ModelError, ToolDefinition } from '../provider.ts';
import type { BatchRow } from './database.ts';
import type { SessionInfo } from './journal.ts';

export interface Orgs {
  /** Under two seconds old, and current on the replica that changed it. */
  get(id: string): Awaitable<Org | undefined>;
  /** A row that makes a commit fail as `rights` if the organisation has changed since this snapshot. */
  fence(org: Org): BatchRow;
  /** Forgets the snapshot, after a fence has shown it to be stale. */
  drop(id: string): void;
}

export interface Callers {
  rights(caller: Caller): Awaitable<Rights | undefined>;
}

export interface Verdict {
  readonly decision: 'allow' | 'confirm' | 'deny';
  /** What decided, such as `mode:default`. It goes into the audit. */
  readonly source: string;
  readonly reason?: string;
}

export interface Policy {
  allowsMode(rights: Rights, mode: PermissionMode): Awaitable<boolean>;
  /** Depends on its arguments alone: the answer is kept until the rights or the tools change. */
  visible(rights: Rights, mode: PermissionMode, tools: readonly NamedTool[]): Awaitable<readonly NamedTool[]>;
  decide(rights: Rights, mode: PermissionMode, tool: NamedTool, input: JsonObject): Awaitable<Verdict>;
  /** Whether a rule, such as a hook's `if`, covers this call. */
  matches(rule: string, tool: string, input: JsonObject): boolean;
}

export interface Route {
  readonly provider: string;
  readonly model: string;
  /** The context window, in tokens. */
  readonly window: number;
  readonly reason: string;
}

export interface Spend {
  readonly rights: Rights;
  readonly session: SessionInfo;
  readonly route: Route;
}

export interface Budget {
  check(spend: Spend): Awaitable<{ allowed: true } | { allowed: false; reason: string }>;
  /** Prices a model call. The rows are committed with its audit event. */
  charge(spend: Spend, usage: Usage): Awaitable<{ costUsd: number; rows: readonly BatchRow[] }>;
  /** How many turns this member may run at once. */
  concurrentTurns(rights: Rights): number;
}

export interface RouteQuery {
  readonly rights: Rights;
  /** `turn`, or what a call outside the loop is for. */
  readonly purpose: string;
  /** The `provider/model` that the caller asked for. */
  readonly model?: string;
}

export interface Router {
  /** Throws a `Problem` when no model can serve. */
  route(query: RouteQuery): Awaitable<Route>;
  /** What to try after a call failed before any output. `failures` counts this one. Nothing ends the turn. */
  recover(
    query: RouteQuery,
    failed: { route: Route; error: ModelError; failures: number },
  ): Awaitable<{ route: Route; delayMs: number } | undefined>;
}

export interface Conversation {
  readonly org: Org;
  readonly member: Member;
  readonly session: SessionInfo;
  readonly messages: readonly Message[];
}

export interface Context {
  /** A changed fact that the model should know. It is stored as a message, so that the prompt only grows at its end. */
  remind(conversation: Conversation): Awaitable<string | undefined>;
  build(
    conversation: Conversation,
    route: Route,
    tools: readonly ToolDefinition[],
  ): Awaitable<{ system: string; messages: readonly Message[] }>;
}

export interface Secrets {
  /** An organisation's secrets by name. The map is the same until one changes. */
  of(org: string): Awaitable<ReadonlyMap<string, string>>;
}
