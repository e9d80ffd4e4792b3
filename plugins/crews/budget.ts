// One budget for the crew. Each wake reserves a share of it as its session's own budget, which the kernel holds it to.
import { addUsage, tokensOf, type Amount, type SessionInfo } from 'ffai-agent/sdk';
import type { Agent, Charter, Cost, Crew } from './entities.ts';

const KINDS = ['tokens', 'usd'] as const;

export const NOTHING: Cost = { usage: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }, costUsd: 0 };

export const plus = (a: Cost, b: Cost): Cost => ({ usage: addUsage(a.usage, b.usage), costUsd: a.costUsd + b.costUsd });

const amountOf = ({ usage, costUsd }: Cost): Required<Amount> => ({ tokens: tokensOf(usage), usd: costUsd });

export const hasReached = (cost: Cost, most: Amount = {}): boolean =>
  KINDS.some((kind) => amountOf(cost)[kind] >= (most[kind] ?? Infinity));

export const isSpent = ({ agents, charter }: Crew): boolean =>
  hasReached(agents.map(({ spent }) => spent).reduce(plus), charter.budget);

/** At most half of what the conversation has left, so that it can still read what the crew has done. */
export function budgetWithin({ budget, spent }: SessionInfo, held: Amount, asked: Charter['budget']): Charter['budget'] {
  const most = (kind: keyof Amount): number | undefined =>
    budget?.[kind] === undefined
      ? asked[kind]
      : Math.min(asked[kind] ?? Infinity, (budget[kind] - spent[kind] - (held[kind] ?? 0)) / 2);
  return { tokens: Math.floor(most('tokens')!), usd: most('usd') };
}

/** What the crew may yet add to its conversation's cost. */
export function heldBy(crew: Crew | undefined): Amount {
  if (crew?.ended !== null) return {};
  const reported = (kind: keyof Amount): number =>
    crew.agents.reduce((sum, { spent, unreported = NOTHING }) => sum + amountOf(spent)[kind] - amountOf(unreported)[kind], 0);
  return Object.fromEntries(KINDS.map((kind) => [kind, Math.max(0, (crew.charter.budget[kind] ?? 0) - reported(kind))]));
}

/** An equal share, among those who are not at work, of what is neither spent nor reserved. Nothing if that is nothing. */
export function ceilingFor({ agents, charter }: Crew, agent: Agent): Amount | undefined {
  const sharers = agents.filter(({ state }) => state === 'idle' || state === 'stopped').length;
  const ceiling: { tokens?: number; usd?: number } = {};
  for (const kind of KINDS) {
    const most = charter.budget[kind];
    if (most === undefined) continue;
    const free = agents.reduce((left, other) => left - Math.max(amountOf(other.spent)[kind], other.ceiling?.[kind] ?? 0), most);
    ceiling[kind] = amountOf(agent.spent)[kind] + (kind === 'tokens' ? Math.ceil(free / sharers) : free / sharers);
  }
  return hasReached(agent.spent, ceiling) ? undefined : ceiling;
}
