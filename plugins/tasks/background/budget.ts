// What a conversation's budget has left for work that has yet to start.
import { tokensOf, type Amount, type Store, type TaskGraph } from 'ffai-agent/sdk';
import type { Graphs } from '../graph/graphs.ts';
import type { Used } from '../used.ts';

type Unit = keyof Amount;

export const unitsOf = (amount: Amount = {}): Unit[] => (['tokens', 'usd'] as const).filter((unit) => amount[unit] !== undefined);

const each = (of: Amount | undefined, value: (unit: Unit) => number): Amount =>
  Object.fromEntries(unitsOf(of).map((unit) => [unit, value(unit)]));

/** A cost moves from a hold to a note to the session, and is read in that order, so it can be counted twice and never missed. */
export async function takenIn(store: Store, { session }: TaskGraph, unit: Unit): Promise<{ held: number; reported: number }> {
  const holds = await store.query<{ hold: string }>('select hold from tasks where session = $1 and hold is not null', [session]);
  const [graph] = await store.query<{ sum: number }>(`select reported_${unit} as sum from task_graphs where session = $1`, [
    session,
  ]);
  return { held: holds.reduce((sum, { hold }) => sum + ((JSON.parse(hold) as Amount)[unit] ?? 0), 0), reported: graph?.sum ?? 0 };
}

/** Held by `budgetHolders`, or spent by children and not yet counted by the session. */
async function heldElsewhere(
  { callers, contributions, journal }: Used,
  graph: TaskGraph,
  except?: string,
): Promise<{ held: Amount; left: Amount }> {
  const unread = (await journal.notes(graph.session)).flatMap(({ from }) =>
    from ? { tokens: tokensOf(from.usage), usd: from.costUsd } : [],
  );
  const { budget, spent } = (await journal.status(graph.session))!.info;
  const rights = await callers.rights({ org: graph.org, member: graph.member });
  let held = each(budget, (unit) => unread.reduce((sum, cost) => sum + cost[unit], 0));
  const left = (): Amount => each(budget, (unit) => Math.max(0, budget![unit]! - spent[unit] - held[unit]!));
  for (const { name, plugin, load } of contributions.list('budgetHolders').toReversed()) {
    if (name === except || !rights || !plugin.isOn(rights)) continue;
    const more = await (await load())(graph, left());
    held = each(budget, (unit) => held[unit]! + (more[unit] ?? 0));
  }
  return { held, left: left() };
}

/** In each unit of the session's budget, what `tasks` gives of the graph plus what `others` gives of the rest. */
async function sumOf(
  used: Used,
  graphs: Graphs,
  graph: TaskGraph,
  tasks: 'held' | 'reported',
  others: 'held' | 'left',
  except?: string,
): Promise<Amount> {
  const { budget } = (await used.journal.status(graph.session))?.info ?? {};
  if (unitsOf(budget).length === 0) return {};
  const own: Partial<Record<Unit, number>> = {};
  for (const unit of unitsOf(budget)) own[unit] = (await takenIn(graphs.store, graph, unit))[tasks];
  const rest = (await heldElsewhere(used, graph, except))[others];
  return each(budget, (unit) => own[unit]! + (rest[unit] ?? 0));
}

export const heldIn = (used: Used, graphs: Graphs, graph: TaskGraph, except?: string): Promise<Amount> =>
  sumOf(used, graphs, graph, 'held', 'held', except);

/** What others leave, plus all that tasks have reported, which is taken off again under the graph's lock. */
export const ceilingOf = (used: Used, graphs: Graphs, graph: TaskGraph): Promise<Amount> =>
  sumOf(used, graphs, graph, 'reported', 'left');
