// Kinds of request between the agents of a crew.
import type { ToolCall } from '../call.ts';
import type { Caller } from '../identity.ts';
import type { JsonObject, JsonSchema } from '../json.ts';
import type { Awaitable } from '../points.ts';

export interface CrewRequestSpec {
  /** When to use it, written for the model. */
  readonly description: string;
  /** Who can be asked. Without this, anyone. */
  readonly to?: 'lead' | 'agent';
  /** How long it waits for its response. The default is 300. */
  readonly timeoutSeconds?: number;
  /** The schema of its `data`. Without this it takes none. */
  readonly input?: JsonSchema;
}

/** `from` and `to` are agents' names, or `lead`. A model wrote it, so it stands for no member's consent. */
export interface CrewRequest {
  readonly from: string;
  readonly to: string;
  readonly text: string;
  readonly data?: JsonObject;
}

/** `withdrawn`: one of the two has left the crew. */
export type CrewOutcome = 'approved' | 'refused' | 'expired' | 'withdrawn';

export interface SettledCrewRequest extends CrewRequest {
  /** Unique within the crew. */
  readonly id: string;
  readonly crew: string;
  readonly caller: Caller;
  /** The leading conversation. */
  readonly session: string;
  readonly outcome: CrewOutcome;
  readonly reply?: string;
}

export interface CrewRequestKind {
  /** Throw a `Problem` to keep it from being sent. */
  check?(request: CrewRequest, call: ToolCall): Awaitable<void>;
  /** Told at least once, by a job stored with the outcome. */
  settled?(request: SettledCrewRequest): Awaitable<void>;
}

export interface CrewPoints {
  /** The model knows a plugin's kind as `PLUGIN_NAME`. */
  crewRequests: { spec: CrewRequestSpec; handler: CrewRequestKind };
}
