// Deciding, under the crew's lock, which agents wake and with what.
import type { Task } from 'ffai-agent/sdk';
import { ceilingFor } from './budget.ts';
import type { Change } from './change.ts';
import { Mails, type Agent, type Mail } from './entities.ts';
import { openingOf } from './words.ts';

export const MOST_NUDGES = 2;
const MAIL_A_WAKE = 10;

/** What the graph had for an agent after it had been woken this often. */
export interface Offer {
  readonly wakes: number;
  readonly task?: Task;
}

export const isAsking = (open: readonly Mail[], { name }: Agent): boolean => open.some(({ sender }) => sender === name);

const unreadOf = ({ store, crew }: Change, { name }: Agent): Promise<Mail[]> | Mail[] =>
  crew.tally.mail === 0
    ? []
    : store
        .table(Mails)
        .find({ crew: crew.id, recipient: name, isUnread: true }, { orderBy: { seq: 'asc' }, limit: MAIL_A_WAKE });

/** Without anything to do it stops once its time is up. One that holds a task or waits for a response does not. */
function rest(change: Change, agent: Agent, isWaiting: boolean): void {
  if (agent.state !== 'idle' || isWaiting) return;
  if (agent.idleUntil === undefined) change.tend((agent.idleUntil = change.now + change.crew.charter.idleMs));
  else if (agent.idleUntil <= change.now) agent.state = 'stopped';
}

export async function assign(change: Change, agent: Agent, { task }: Offer): Promise<void> {
  const { crew, store } = change;
  const [mail, isWaiting] = [await unreadOf(change, agent), isAsking(change.open, agent)];
  const isNew = task !== undefined && (task.id !== agent.task || task.startedAt !== agent.claimedAt);
  if (!task) agent.task = undefined;
  const hasCause = isNew || mail.length > 0 || agent.cutShort !== undefined;
  if (!hasCause && (!task || isWaiting)) return rest(change, agent, isWaiting);

  // What others have reserved comes back when their turns end.
  const ceiling = ceilingFor(crew, agent);
  if (!ceiling) return;
  if (isNew) agent.isApproved = false;
  const planMode = crew.charter.seats[agent.name]!.needsPlan && !agent.isApproved;
  Object.assign(agent, {
    state: 'busy',
    wakes: agent.wakes + 1,
    opening: { text: openingOf(agent, mail, task, isNew, planMode && !isWaiting), planMode },
    ceiling,
    task: task?.id,
    claimedAt: task?.startedAt,
    nudges: hasCause ? 0 : agent.nudges + 1,
    cutShort: undefined,
    hasResponse: false,
  } satisfies Partial<Agent>);
  crew.tally.hasNews = true;
  if (mail.length > 0)
    await store.table(Mails).update({ crew: crew.id, seq: { $in: mail.map(({ seq }) => seq) } }, { isUnread: false });
}
