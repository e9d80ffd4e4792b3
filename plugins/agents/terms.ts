// What a child of each type is given. The kernel holds it to its parent's rights besides.
import { Problem, memoise, type AgentType, type Agents, type CatalogTool } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import type { Types } from './types.ts';
import type { Config, Used } from './used.ts';

export const SPAWN = 'agents_spawn';
export const DEFAULT_TYPE = 'general';

const MOST_ITERATIONS = 30;
const MOST_DEPTH = 2;
/** They reach only the conversation's own state, and a child needs them to read what is too large for a message. */
const ALWAYS = ['agents_scratch_read', 'agents_scratch_write', 'blobs_read'];
/** They are about the member's own conversation, and would only fail in a child. */
const NEVER = /^(crews|displays|modes)_/;

export function agentsIn({ callers, policy, settings, tools, turns }: Used, types: Types): Agents {
  /** The array is the same for the same answer, so that children of one type share a toolbox. */
  const namesIn = memoise<readonly CatalogTool[], LRUCache<string, readonly string[]>>(() => new LRUCache({ max: 200 }));

  function toolsFor(
    { tools: wanted = ['*'], readOnly }: AgentType,
    maySpawn: boolean,
    offered: readonly CatalogTool[],
  ): readonly string[] {
    const keeps = ({ name, effect }: CatalogTool): boolean => {
      if (name === SPAWN || name === 'agents_types') return maySpawn;
      if (NEVER.test(name) || (readOnly && effect !== 'read' && effect !== 'internal')) return false;
      return ALWAYS.includes(name) || wanted.some((rule) => policy.matches(rule, name, {}, true));
    };
    const [known, key] = [namesIn(offered), JSON.stringify([wanted, readOnly, maySpawn])];
    if (!known.has(key))
      known.set(
        key,
        offered.filter(keeps).map(({ name }) => name),
      );
    return known.get(key)!;
  }

  return {
    async types(caller) {
      const rights = await callers.rights(caller);
      return rights && settings.plugin.isOn(rights) ? types.list(rights) : [];
    },

    async terms(within, name = DEFAULT_TYPE) {
      const rights = await callers.rights(within.caller);
      if (!rights || !settings.plugin.isOn(rights))
        throw new Problem(403, 'agents_off', 'Sub-agents are switched off for this member.');
      const all = await types.list(rights);
      const type = all.find((candidate) => candidate.name === name);
      if (!type)
        throw new Problem(
          400,
          'unknown_agent_type',
          `There is no type of agent named ${JSON.stringify(name)}. The types are: ${all.map((known) => known.name).join(', ')}.`,
        );
      const { tokens, timeoutSeconds } = settings.plugin.configFor(rights.org) as unknown as Config;
      const { depth, model } = turns.mandate(within).terms;
      return {
        model,
        task: type.task ?? type.name,
        tools: toolsFor(type, type.spawns === true && depth + 1 < MOST_DEPTH, await tools.listWithin(within)),
        context: [type.instructions],
        budget: { tokens: Math.min(type.tokens ?? tokens, tokens) },
        limits: {
          iterations: type.iterations ?? MOST_ITERATIONS,
          timeoutMs: 1000 * Math.min(type.timeoutSeconds ?? timeoutSeconds, timeoutSeconds),
        },
      };
    },
  };
}
