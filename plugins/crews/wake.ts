// Starting and ending agents' turns. Each of these can be done twice.
import { isProblem, type Problem, type TurnOptions } from 'ffai-agent/sdk';
import type { About } from './endings.ts';
import type { Agent, Crew, Used } from './entities.ts';
import { describeKinds } from './kinds.ts';
import { identityOf } from './words.ts';

const childOf = ({ charter: { mandate } }: Crew, { session }: Agent): TurnOptions => ({
  caller: mandate.caller,
  channel: mandate.terms.channel,
  parent: mandate,
  sessionId: session,
});

/** Any other failure passes, so its job is tried again. */
const isRefusal = (error: unknown): error is Problem => isProblem(error) && error.status !== 409 && error.code !== 'unavailable';

export const unlessGone = (error: unknown): undefined => {
  if (!isProblem(error) || (error.status !== 404 && error.code !== 'not_a_member')) throw error;
};

/** Returns why the turn was refused, if it was. */
export async function wake(used: Used, crew: Crew, agent: Agent): Promise<Problem | undefined> {
  const { context, ...terms } = crew.charter.seats[agent.name]!.terms;
  const about: About = { crew: crew.id, lead: crew.session, agent: agent.name, wake: agent.wakes };
  // Notes outlast a compaction, so they are given until a model has read them.
  const isTold = agent.spent.usage.output > 0;
  try {
    await used.turns.start({
      ...terms,
      ...childOf(crew, agent),
      ...agent.opening!,
      context: isTold
        ? undefined
        : [...context, identityOf(crew, agent.name, await describeKinds(used, crew.charter.mandate.caller))],
      budget: agent.ceiling,
      follower: { name: 'crews', about },
      idempotencyKey: `wake ${agent.wakes}`,
    });
  } catch (error) {
    if (isRefusal(error)) return error;
    throw error;
  }
}

/** Takes its request out of the member's inbox, or else cancels its turn. */
export async function halt({ turns }: Used, { charter: { mandate } }: Crew, { session }: Agent): Promise<void> {
  if (!(await turns.withdraw(mandate.caller, session))) await turns.cancel(mandate.caller, session);
}
