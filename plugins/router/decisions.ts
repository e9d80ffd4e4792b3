// Each decision is an event of its session's chain, so it is stored once and cannot be altered.
import type { StoredEvent } from 'ffai-agent/sdk';
import { Ratings, type Decision, type Tally } from './entities.ts';
import { isModelsFault } from './recovery.ts';
import type { Used } from './settings.ts';

export const CALLED = 'model.called';
const WEEK_MS = 7 * 86_400_000;
const MOST_READ = 5000;

export function decisionIn({ json }: StoredEvent): Decision {
  const { at, chain, actor, payload } = JSON.parse(json) as Record<'at' | 'chain' | 'actor', string> & {
    payload: Decision & { stop: string };
  };
  const { purpose, model, reason, costUsd, ms, firstMs, stop: outcome, usage } = payload;
  return {
    at,
    session: chain.replace(/^\w+:/, ''),
    member: actor.replace(/^\w+:/, ''),
    purpose,
    model,
    reason,
    costUsd,
    ms,
    firstMs,
    outcome,
    usage,
  };
}

/** Each model's record in conversations, over the latest calls and ratings of the last week. */
export async function talliesOf({ trail, database }: Used, org: string): Promise<Tally[]> {
  const from = Date.now() - WEEK_MS;
  const events = await trail.search(org, { type: CALLED, from }, { limit: MOST_READ });
  const decisions = events.map(decisionIn).filter(({ purpose }) => purpose === 'turn');
  if (decisions.length === 0) return [];
  const ratings = await database
    .scoped(org)
    .table(Ratings)
    .find({ at: { $gte: new Date(from) } }, { orderBy: { at: 'desc' }, limit: MOST_READ });
  return [...new Set(decisions.map(({ model }) => model))].map((model) => {
    const [calls, rated] = [decisions.filter((call) => call.model === model), ratings.filter((rating) => rating.model === model)];
    const waits = calls.flatMap(({ firstMs }) => firstMs ?? []).sort((a, b) => a - b);
    const up = rated.filter(({ isUp }) => isUp).length;
    return {
      model,
      calls: calls.length,
      failures: calls.filter(({ outcome }) => isModelsFault(outcome)).length,
      firstMs: waits[waits.length >> 1],
      costUsd: calls.reduce((sum, { costUsd }) => sum + costUsd, 0),
      up,
      down: rated.length - up,
    };
  });
}
