import { randomUUID } from 'node:crypto';
import { Problem, type ToolCall } from 'ffai-agent/sdk';
import { NOTHING, budgetWithin, hasReached } from './budget.ts';
import { latestIn, refOf } from './change.ts';
import { Crews, LEAD, type Crew, type Seat, type Used } from './entities.ts';

const ASKS = 'The crew agent {name} asks for this.';
const LEADS_OWN = ['crews_start', 'crews_stop', 'tasks_update', 'tasks_run', 'tasks_stop'];
/** Whatever its type. */
const ALWAYS = ['crews_send', 'crews_request', 'crews_respond', 'crews_status', 'crews_finish', 'tasks_list'];

export interface Asked {
  goal: string;
  agents: ({ name: string } & Pick<Seat, 'role'> & Partial<Pick<Seat, 'type' | 'needsPlan' | 'takesTasks'>>)[];
  tokens?: number;
  usd?: number;
  messages?: number;
}

type Config = { agents: number; tokens: number; messages: number; idleSeconds: number };

function checkNames({ agents }: Asked, most: number): void {
  if (agents.length > most) throw new Problem(400, 'too_many_agents', `A crew has at most ${most} agents.`);
  const names = [LEAD, 'all', ...agents.map(({ name }) => name)];
  const taken = names.find((name, index) => names.indexOf(name) < index);
  if (taken) throw new Problem(400, 'invalid_arguments', `The name "${taken}" is taken. Give each agent one of its own.`);
}

async function seatOf(
  { agents, hooks, settings }: Used,
  call: ToolCall,
  asked: Asked['agents'][number],
): Promise<[string, Seat]> {
  const { name, role, type = 'general', needsPlan = false, takesTasks = true } = asked;
  const { tools, context, task, limits, model } = await agents.terms(call, type);
  const hooked = await hooks.fire(call, { event: 'SubagentStart', type, prompt: role, background: true });
  const own = [...new Set([...tools, ...ALWAYS])].filter((tool) => !LEADS_OWN.includes(tool));
  const asker = settings.plugin.translate(ASKS, call.member.language, { name });
  return [
    name,
    {
      role,
      type,
      needsPlan,
      takesTasks,
      terms: { tools: own, context: [...context, ...hooked.context], task, limits, model, asker },
    },
  ];
}

export async function startCrew(used: Used, asked: Asked, call: ToolCall): Promise<Crew> {
  const { database, jobs, sessions, turns } = used;
  const [config, { caller, session }] = [call.config as Config, call];
  if (session.kind !== 'chat') throw new Problem(403, 'not_the_lead', 'Only a conversation itself can start a crew.');
  checkNames(asked, config.agents);
  const [earlier, lead] = [await latestIn(used, caller.org, session.id), await sessions.get(caller, session.id)];
  if (earlier?.ended === null)
    throw new Problem(409, 'crew_exists', 'This conversation has a crew. Give it the work, or end it with crews_stop.');
  // Otherwise the word that one crew's budget is spent could start the next, for ever.
  const cause = earlier && (await sessions.messages(caller, session.id, { cursor: String(lead.running!.from), limit: 1 }));
  if (cause?.items[0]?.kind === 'note')
    throw new Problem(403, 'member_needed', 'Only the member can ask for another crew. Tell them how the work stands.');
  const held = await used.tasks.held({ ...caller, session: session.id });
  const budget = budgetWithin(lead, held, { tokens: Math.min(asked.tokens ?? Infinity, config.tokens), usd: asked.usd });
  if (hasReached(NOTHING, budget))
    throw new Problem(403, 'quota_exceeded', "This conversation's budget leaves nothing for a crew.");

  const crew: Crew = {
    id: randomUUID(),
    org: caller.org,
    session: session.id,
    createdAt: new Date(),
    ended: null,
    charter: {
      goal: asked.goal,
      mandate: turns.mandate(call),
      budget,
      messages: Math.min(asked.messages ?? Infinity, config.messages),
      idleMs: config.idleSeconds * 1000,
      seats: Object.fromEntries(await Promise.all(asked.agents.map((agent) => seatOf(used, call, agent)))),
    },
    agents: asked.agents.map(({ name }) => ({
      name,
      session: randomUUID(),
      state: 'idle',
      wakes: 0,
      nudges: 0,
      failures: 0,
      spent: NOTHING,
    })),
    tally: { mail: 0, messages: 0 },
    notes: [],
  };
  await jobs.after(database.scoped(crew.org), async (store) => {
    await store.table(Crews).insert(crew);
    return [{ name: 'tend', data: refOf(crew) }];
  });
  used.audit.record(call, 'crew.started', { crew: crew.id, children: crew.agents.map((agent) => agent.session), ...budget });
  return crew;
}
