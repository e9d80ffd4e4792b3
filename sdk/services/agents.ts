// Kinds of sub-agent, and what a child session of each is given.
import type { CallContext } from '../call.ts';
import type { Errand } from '../delegate.ts';
import type { Caller } from '../identity.ts';

export interface AgentTypeSpec {
  /** When to use it, written for the model that chooses. */
  readonly description: string;
  readonly instructions: string;
  /** Names, in which `*` stands for any text. Without this it has all of its parent's tools. */
  readonly tools?: readonly string[];
  /** It has no tool that writes. */
  readonly readOnly?: boolean;
  /** It may start sub-agents of its own, which may not. */
  readonly spawns?: boolean;
  /** The `task` that the router's rules see. The default is the type's name. */
  readonly task?: string;
  /** These can only lower the organisation's limits. */
  readonly tokens?: number;
  readonly iterations?: number;
  readonly timeoutSeconds?: number;
}

export interface AgentType extends AgentTypeSpec {
  /** `general`, `explore`, `plan`, an organisation's own name, or `PLUGIN_NAME`. */
  readonly name: string;
  /** The plugin that declares it. Absent for an organisation's own. */
  readonly plugin?: string;
}

/** For `turns.start` or `delegate`, with a `text`. `context` holds only the type's instructions: add your own. */
export type AgentTerms = Required<Pick<Errand, 'tools' | 'context' | 'task' | 'budget' | 'limits'>> & Pick<Errand, 'model'>;

export interface Agents {
  /** Those that this member can use now, by name. */
  types(caller: Caller): Promise<readonly AgentType[]>;
  /**
   * What a child of this type gets from a running turn, as JSON. `tools` are those of the turn's that the type allows, and
   * always the scratchpad's. The default type is `general`. Throws the `Problem` `unknown_agent_type`, which lists the types.
   */
  terms(within: CallContext, type?: string): Promise<AgentTerms>;
}

export interface AgentPoints {
  agentTypes: { spec: AgentTypeSpec; handler: never };
}
