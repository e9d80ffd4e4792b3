// What the end of an agent's turn means for it.
import { tokensOf, type Follower, type Fragment } from 'ffai-agent/sdk';
import { NOTHING, hasReached, plus } from './budget.ts';
import type { Change } from './change.ts';
import { Endings, type Agent, type Ending, type Used } from './entities.ts';
import { dismiss, end, reportCosts } from './roster.ts';

const MOST_FAILURES = 3;

export type About = { crew: string; lead: string; agent: string; wake: number };

const ENDED: Fragment = {
  name: 'crew_ending',
  columns: { org: 'uuid', session: 'uuid', crew: 'uuid', ending: 'text' },
  write: `insert into crew_endings (org, session, crew, ending)
    select org, session, crew, ending from $rows r where exists (select from crews where id = r.crew)`,
};

/** The row is stored with the turn's end, so each cost is counted once. */
export const followerIn = ({ jobs }: Used): Follower => ({
  async ending({ caller: { org }, about }, { result: { subtype, error, usage, costUsd } }) {
    const { crew, lead, agent, wake } = about as About;
    const ending: Ending = { agent, wake, subtype, error, usage, costUsd };
    return [{ fragment: ENDED, values: [org, lead, crew, JSON.stringify(ending)] }, await jobs.row('tend', { org, id: crew })];
  },
});

export async function fail(change: Change, agent: Agent, why: string): Promise<void> {
  await dismiss(change, agent, 'failed');
  change.tell(`Crew agent ${agent.name} has left the crew, because it could not work: ${JSON.stringify(why)}`, { wake: true });
}

async function heed(change: Change, agent: Agent, { subtype, error }: Ending): Promise<void> {
  const isShareSpent = hasReached(agent.spent, agent.ceiling);
  const isAsking = subtype === 'permission_required' || subtype === 'ask_user';
  agent.opening = undefined;
  // With its share spent, the member's answer would be refused. It is woken with a new share, and asks again.
  if (isAsking && !isShareSpent) return;
  Object.assign(agent, { state: 'idle', ceiling: undefined, idleUntil: undefined } satisfies Partial<Agent>);
  if (subtype === 'end_turn') return void (agent.failures = 0);
  if (subtype === 'cancelled' && agent.isRecalled) return void (agent.isRecalled = false);
  if (subtype === 'cancelled') {
    await dismiss(change, agent, 'stopped');
    return change.tell(`Crew agent ${agent.name} has left the crew: ${error?.message ?? 'its turn was cancelled.'}`);
  }
  if (isShareSpent && (isAsking || subtype === 'quota_exceeded')) return void (agent.cutShort = 'it was given more budget');
  if (subtype === 'quota_exceeded') return end(change, 'quota', error?.message);
  if (++agent.failures === MOST_FAILURES) return fail(change, agent, error?.message ?? subtype);
  agent.cutShort = subtype;
  if (subtype === 'interrupted')
    change.tell(
      `The server stopped while crew agent ${agent.name} worked on ${agent.task ?? 'its mail'}. It goes on from there. If a write was under way, its outcome is unknown, and the server does not repeat it.`,
    );
}

export async function takeEndings(change: Change): Promise<void> {
  const table = change.store.table(Endings);
  const rows = await table.find({ crew: change.crew.id }, { orderBy: { position: 'asc' } });
  if (rows.length > 0) await table.delete({ position: { $in: rows.map(({ position }) => position) } });
  for (const { ending } of rows) {
    const agent = change.agent(ending.agent)!;
    agent.spent = plus(agent.spent, ending);
    if (tokensOf(ending.usage) > 0) agent.unreported = plus(agent.unreported ?? NOTHING, ending);
    if (agent.state === 'busy' && agent.wakes === ending.wake) await heed(change, agent, ending);
    if (agent.state === 'gone') reportCosts(change, [agent]);
  }
}
