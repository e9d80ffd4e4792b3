// How agents rest and leave, and how a crew ends.
import type { Change } from './change.ts';
import type { Agent, Crew } from './entities.ts';
import { settle } from './mail.ts';
import { endOf } from './words.ts';

export const isFree = ({ state }: Agent): boolean => state === 'idle' || state === 'stopped';

/** A note carries one child's cost, so costs are gathered until there is something to say. */
export function reportCosts(change: Change, agents: readonly Agent[] = change.crew.agents): void {
  for (const agent of agents) {
    if (!agent.unreported) continue;
    change.tell(`What crew agent ${agent.name} has used is now part of this conversation's cost.`, {
      from: { session: agent.session, ...agent.unreported },
    });
    agent.unreported = undefined;
  }
}

/** Its turn is cancelled and its task given up when the crew is next tended. */
export async function dismiss(change: Change, agent: Agent, farewell: Agent['farewell']): Promise<void> {
  if (agent.state === 'gone') return;
  Object.assign(agent, { state: 'gone', farewell, opening: undefined, ceiling: undefined } satisfies Partial<Agent>);
  for (const request of change.open)
    if (request.sender === agent.name || request.recipient === agent.name) await settle(change, request, 'withdrawn');
  reportCosts(change, [agent]);
}

export async function end(change: Change, why: NonNullable<Crew['ended']>, detail?: string): Promise<void> {
  const { crew } = change;
  if (crew.ended) return;
  crew.ended = why;
  for (const agent of crew.agents) await dismiss(change, agent, 'crew_ended');
  const isAskedFor = why === 'stopped' || why === 'not_allowed';
  if (isAskedFor) crew.notes = crew.notes.map((note) => ({ ...note, wake: false }));
  change.tell(endOf(crew, detail), { wake: !isAskedFor });
}
