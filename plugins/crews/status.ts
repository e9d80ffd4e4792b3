// How a crew stands, for its member and its models. Costs are the sessions' own, so they move while a turn runs.
import type { Amount, SessionView, Task } from 'ffai-agent/sdk';
import { graphOf, heldBy } from './claims.ts';
import { Mails, type Agent, type Crew, type Mail, type Used } from './entities.ts';
import type { AgentState, AgentStatus, CrewStatus, MailView } from './views.ts';
import { unlessGone } from './wake.ts';
import { requestId } from './words.ts';

const NONE: Required<Amount> = { tokens: 0, usd: 0 };

export const mailView = ({ seq, at, sender, recipient, text, kind, answers, outcome }: Mail): MailView => ({
  seq,
  at: at.toISOString(),
  from: sender,
  to: recipient,
  text,
  kind: kind ?? undefined,
  request: kind ? requestId(seq) : undefined,
  responseTo: answers ? requestId(answers) : undefined,
  outcome: outcome ?? undefined,
});

function stateOf({ name, state, farewell }: Agent, session: SessionView | undefined, open: readonly Mail[]): AgentState {
  if (state === 'gone') return farewell === 'failed' ? 'failed' : 'left';
  if (state === 'busy') return session?.request ? 'needs_member' : 'working';
  return open.some(({ sender }) => sender === name) ? 'waiting' : state;
}

export async function statusOf(used: Used, crew: Crew): Promise<CrewStatus> {
  const { goal, mandate, budget, messages, seats } = crew.charter;
  const open = await used.database
    .scoped(crew.org)
    .table(Mails)
    .find({ crew: crew.id, kind: { $ne: null }, outcome: null }, { orderBy: { seq: 'asc' } });

  async function agentStatus(agent: Agent): Promise<AgentStatus> {
    const session = agent.wakes > 0 ? await used.sessions.get(mandate.caller, agent.session).catch(unlessGone) : undefined;
    const task: Task | undefined = agent.task && agent.state !== 'gone' ? await heldBy(used, crew, agent) : undefined;
    const { role, type, needsPlan } = seats[agent.name]!;
    return {
      name: agent.name,
      role,
      type,
      state: stateOf(agent, session, open),
      isPlanning: needsPlan && !agent.isApproved && agent.state !== 'gone',
      session: session?.id,
      request: session?.request,
      task: task && { id: task.id, title: task.title },
      spent: session?.spent ?? NONE,
    };
  }

  const agents = await Promise.all(crew.agents.map(agentStatus));
  return {
    id: crew.id,
    goal,
    ended: crew.ended ?? undefined,
    createdAt: crew.createdAt.toISOString(),
    budget,
    spent: agents.reduce((sum, { spent }) => ({ tokens: sum.tokens + spent.tokens, usd: sum.usd + spent.usd }), NONE),
    messages: { sent: crew.tally.messages, most: messages },
    tasks: await used.tasks.count(graphOf(crew)),
    agents,
    requests: open.map(mailView),
  };
}
