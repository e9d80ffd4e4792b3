import { Problem, type Handlers, type JsonObject, type ToolCall } from 'ffai-agent/sdk';
import { change, latestIn, type Change } from './change.ts';
import { graphOf } from './claims.ts';
import { LEAD, type Crew, type Mail, type Used } from './entities.ts';
import { checkRequest, describeKinds } from './kinds.ts';
import { recipientsOf, respond, send } from './mail.ts';
import { startCrew, type Asked } from './start.ts';
import { statusOf } from './status.ts';
import { stop } from './stop.ts';
import { requestId } from './words.ts';

const MOST_DATA_CHARS = 8000;
const WAIT = 'End your turn rather than wait: you are woken';

type Speaker = { crew: Crew; name: string };

interface Request {
  kind: string;
  to: string;
  text: string;
  data?: JsonObject;
  timeoutSeconds?: number;
}

export function toolsIn(used: Used): NonNullable<Handlers['tools']> {
  /** Who speaks follows from the session, so nobody can write in another's name. */
  async function speakerOf({ caller, session }: ToolCall): Promise<Speaker> {
    const lead = session.kind === 'child' ? (await used.sessions.get(caller, session.id)).parent! : session.id;
    const crew = await latestIn(used, caller.org, lead);
    const name = lead === session.id ? LEAD : crew?.agents.find((agent) => agent.session === session.id)?.name;
    if (!crew || !name) throw new Problem(404, 'no_crew', 'You are not in a crew. A conversation starts one with crews_start.');
    return { crew, name };
  }

  const speak = <T>({ crew, name }: Speaker, work: (made: Change) => Promise<T>): Promise<T> =>
    change(used, crew, (made) => {
      if (made.crew.ended) throw new Problem(409, 'crew_ended', 'The crew has ended.');
      if (made.agent(name)?.state === 'gone') throw new Problem(409, 'crew_ended', 'You have left the crew.');
      return work(made);
    });

  async function post(speaker: Speaker, to: string, mail: Pick<Mail, 'text' | 'kind' | 'data' | 'expiresAt'>): Promise<Mail[]> {
    const sender = speaker.name;
    return speak(speaker, (made) =>
      send(
        made,
        recipientsOf(made, sender, to, !mail.kind).map((recipient) => ({ ...mail, sender, recipient })),
      ),
    );
  }

  return {
    async start(asked: Asked, call) {
      const { budget, messages } = (await startCrew(used, asked, call)).charter;
      const requestKinds = await describeKinds(used, call.caller);
      return { budget, messages, requestKinds, note: `The agents take ready tasks by themselves. ${WAIT} when there is news.` };
    },

    async send({ to, text }: Pick<Request, 'to' | 'text'>, call) {
      return { sentTo: (await post(await speakerOf(call), to, { text })).map(({ recipient }) => recipient) };
    },

    async request({ kind, to, text, data, timeoutSeconds = Infinity }: Request, call) {
      if (JSON.stringify(data ?? {}).length > MOST_DATA_CHARS)
        throw new Problem(413, 'invalid_arguments', `The data holds at most ${MOST_DATA_CHARS} characters of JSON.`);
      const speaker = await speakerOf(call);
      const seconds = await checkRequest(used, kind, { from: speaker.name, to, text, data }, call);
      const expiresAt = new Date(Date.now() + 1000 * Math.min(seconds, timeoutSeconds));
      const [sent] = await post(speaker, to, { text, kind, data, expiresAt });
      return { request: requestId(sent!.seq), expiresAt: expiresAt.toISOString(), note: `${WAIT} with the outcome.` };
    },

    async respond({ request, approve, text }: { request: string; approve: boolean; text?: string }, call) {
      const speaker = await speakerOf(call);
      await speak(speaker, (made) => respond(made, speaker.name, request, approve, text));
      return { request, outcome: approve ? 'approved' : 'refused' };
    },

    async finish({ task, output, error }: { task: string; output?: string; error?: string }, call) {
      const { crew, name } = await speakerOf(call);
      if (name === LEAD)
        throw new Problem(403, 'not_an_agent', "This is for a crew's agents. End your own tasks with tasks_update.");
      const result = { output, error: error === undefined ? undefined : { code: 'given_up', message: error } };
      if (!(await used.tasks.finish(graphOf(crew), name, task, result)))
        throw new Problem(409, 'no_task', `You do not hold ${task}. It may have ended or been stopped.`);
      return { task, status: result.error ? 'failed' : 'completed', note: `${WAIT} with the next.` };
    },

    status: async (_input, call) => statusOf(used, (await speakerOf(call)).crew),

    async stop({ agent }: { agent?: string }, call) {
      const { crew, name } = await speakerOf(call);
      if (name !== LEAD) throw new Problem(403, 'not_the_lead', 'Only the lead can stop an agent or the crew.');
      await stop(used, crew, agent);
      return { stopped: agent ?? 'all' };
    },
  };
}
