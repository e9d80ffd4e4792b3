// The crew's side of the graph of tasks.
import type { Task, TaskGraph } from 'ffai-agent/sdk';
import { MOST_NUDGES, isAsking, type Offer } from './assign.ts';
import type { Agent, Crew, Mail, Used } from './entities.ts';

export const graphOf = ({ charter: { mandate } }: Crew): TaskGraph => ({ ...mandate.caller, session: mandate.session });

export const heldBy = async ({ tasks }: Used, crew: Crew, agent: Agent): Promise<Task | undefined> =>
  (await tasks.list(graphOf(crew), { limit: 1 }, { owner: agent.name, status: 'running' })).items[0];

const failTask = ({ tasks }: Used, crew: Crew, agent: Agent, code: string, why: string): Promise<boolean> =>
  tasks.finish(graphOf(crew), agent.name, agent.task!, {
    error: { code, message: `${agent.name} ${why}. A part of it may have been done.` },
  });

/** A ready task calls back an agent that has stopped, as long as one of the crew has not. */
export async function offerFor(used: Used, crew: Crew, open: readonly Mail[], agent: Agent): Promise<Offer> {
  const isWaiting = isAsking(open, agent) || agent.hasResponse;
  if (agent.task && agent.nudges >= MOST_NUDGES && !isWaiting && !agent.cutShort)
    await failTask(used, crew, agent, 'left_unfinished', 'kept ending its turn without ending the task');
  const { takesTasks, needsPlan } = crew.charter.seats[agent.name]!;
  const cannotPutPlan = needsPlan && crew.tally.messages === crew.charter.messages;
  const mayClaim =
    takesTasks &&
    !cannotPutPlan &&
    crew.agents.some(({ state }) => state === 'idle' || state === 'busy') &&
    !isWaiting &&
    !open.some(({ kind, recipient }) => kind === 'shutdown' && recipient === agent.name);
  return {
    wakes: agent.wakes,
    task: await (mayClaim ? used.tasks.claim(graphOf(crew), agent.name) : heldBy(used, crew, agent)),
  };
}

/** A task that was begun is not handed to another, who could not know which of its writes were made. */
export async function giveUp(used: Used, crew: Crew, agent: Agent): Promise<void> {
  if (agent.task) await failTask(used, crew, agent, 'agent_left', 'left the crew before the task was done');
  await used.tasks.release(graphOf(crew), agent.name);
}
