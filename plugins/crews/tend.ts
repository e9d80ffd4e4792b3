// Does whatever a crew is owed, from how it stands. It is run after each event and never on a clock, and may run twice at once.
import type { Problem, TaskGraph } from 'ffai-agent/sdk';
import { assign, type Offer } from './assign.ts';
import { isSpent } from './budget.ts';
import { change, latestIn, refOf, type Change } from './change.ts';
import { giveUp, graphOf, offerFor } from './claims.ts';
import { fail, takeEndings } from './endings.ts';
import { Crews, LEAD, type Agent, type Crew, type CrewRef, type Used } from './entities.ts';
import { expire } from './mail.ts';
import { dismiss, end, isFree, reportCosts } from './roster.ts';
import { fireStops } from './subagents.ts';
import { halt, unlessGone, wake } from './wake.ts';
import { atRest } from './words.ts';

const WATCHER = 'crews';

async function catchUp(made: Change, isAllowed: boolean): Promise<Change> {
  const { crew } = made;
  await takeEndings(made);
  if (!isAllowed) await end(made, 'not_allowed');
  if (isSpent(crew)) await end(made, 'budget');
  await expire(made);
  for (const agent of crew.agents) if (agent.isLeaving && isFree(agent)) await dismiss(made, agent, 'shut_down');
  if (crew.agents.every(({ state }) => state === 'gone')) await end(made, 'no_agents');
  return made;
}

/** The graph is asked outside the lock, so an offer holds only for an agent that nobody has woken since. */
async function wakeFree(used: Used, { crew, open, now }: Change): Promise<Crew> {
  const free = crew.agents.filter(isFree);
  if (free.length === 0) return crew;
  if (crew.agents.every(({ wakes }) => wakes === 0)) await used.tasks.watch(graphOf(crew), WATCHER);
  const offers = new Map<string, Offer>();
  for (const agent of free) offers.set(agent.name, await offerFor(used, crew, open, agent));
  const mayRest = crew.tally.hasNews && crew.agents.every(({ state }) => state !== 'busy');
  const counts = mayRest && (await used.tasks.count(graphOf(crew)));

  return change(used, { ...refOf(crew), due: now }, async (made) => {
    const { agents, tally, ended } = made.crew;
    const isOffered = (agent: Agent): boolean => isFree(agent) && offers.get(agent.name)?.wakes === agent.wakes;
    for (const agent of agents.filter(isOffered)) await assign(made, agent, offers.get(agent.name)!);
    const isAtRest = !ended && agents.every((agent) => agent.state === 'gone' || isOffered(agent));
    if (counts && tally.hasNews && isAtRest && !made.open.some(({ recipient }) => recipient === LEAD)) {
      tally.hasNews = false;
      reportCosts(made);
      made.tell(atRest(counts), { wake: true });
    }
    return made.crew;
  });
}

/** Starts the turns and posts the notes that are stored, and then strikes them off. */
async function carryOut(used: Used, crew: Crew): Promise<Crew> {
  const waking = crew.agents.filter(({ opening }) => opening);
  if (waking.length + crew.notes.length === 0) return crew;
  const refusals: (Problem | undefined)[] = await Promise.all(waking.map((agent) => wake(used, crew, agent)));
  for (const note of crew.notes) await used.turns.post(crew.charter.mandate, note).catch(unlessGone);

  return change(used, crew, async (made) => {
    made.crew.notes = made.crew.notes.filter(({ id }) => !crew.notes.some((posted) => posted.id === id));
    for (const [index, { name, wakes }] of waking.entries()) {
      const [agent, refusal] = [made.agent(name)!, refusals[index]];
      if (agent.wakes !== wakes || !agent.opening) continue;
      agent.opening = undefined;
      if (!refusal) continue;
      await (refusal.code === 'quota_exceeded' ? end(made, 'quota', refusal.message) : fail(made, agent, refusal.message));
      made.tend();
    }
    return made.crew;
  });
}

export async function tend(used: Used, ref: CrewRef): Promise<void> {
  const found = await used.database.scoped(ref.org).table(Crews).findOne({ id: ref.id });
  if (!found) return;
  const rights = await used.callers.rights(found.charter.mandate.caller);
  const isAllowed = rights !== undefined && used.settings.plugin.isOn(rights);
  const crew = await carryOut(used, await wakeFree(used, await change(used, ref, (made) => catchUp(made, isAllowed))));
  // Each time, since another run may have claimed a task or begun a turn for an agent as it left.
  const gone = crew.agents.filter(({ state }) => state === 'gone');
  await Promise.all(gone.map((agent) => halt(used, crew, agent).catch(unlessGone)));
  for (const agent of gone) await giveUp(used, crew, agent);
  await fireStops(used, crew);
}

/** Stopping a task stops the work on it, and leaves the agent in the crew. */
async function recall(used: Used, crew: Crew, agent: Agent): Promise<void> {
  if ((await used.tasks.get(graphOf(crew), agent.task!)).status !== 'cancelled') return;
  const isStillAtIt = await change(used, crew, (made) => {
    const now = made.agent(agent.name)!;
    return now.state === 'busy' && now.wakes === agent.wakes && (now.isRecalled = true);
  });
  if (isStillAtIt) await halt(used, crew, agent).catch(unlessGone);
}

export async function graphChanged(used: Used, graph: TaskGraph): Promise<void> {
  let crew = await latestIn(used, graph.org, graph.session);
  if (crew?.ended !== null) {
    await used.tasks.watch(graph, WATCHER, false);
    // A new crew may have begun to watch just before.
    crew = await latestIn(used, graph.org, graph.session);
    if (crew?.ended !== null) return;
    await used.tasks.watch(graph, WATCHER);
  }
  for (const agent of crew.agents) if (agent.state === 'busy' && agent.task) await recall(used, crew, agent);
  // An agent at work is offered a task when its turn ends.
  if (crew.agents.some(isFree)) await tend(used, refOf(crew));
}
