// The kinds of request: this plugin's own, and those that others add.
import { Problem, validatorFor } from 'ffai-agent/sdk';
import type { Caller, Contribution, CrewRequest, ToolCall } from 'ffai-agent/sdk';
import { LEAD, Crews, Mails, type CrewRef, type Used } from './entities.ts';
import { requestId } from './words.ts';

const USUAL_SECONDS = 300;

type Kind = Contribution<'crewRequests'>;

const nameOf = ({ plugin, name }: Kind): string => (plugin.id === 'crews' ? name : `${plugin.id}_${name}`);

async function kindsFor({ callers, contributions }: Used, caller: Caller): Promise<Kind[]> {
  const rights = await callers.rights(caller);
  return contributions.list('crewRequests').filter(({ plugin }) => rights && plugin.isOn(rights));
}

export const describeKinds = async (used: Used, caller: Caller): Promise<object> =>
  Object.fromEntries(
    (await kindsFor(used, caller)).map((kind) => {
      const { description, to, input } = kind.spec;
      return [nameOf(kind), { description, to, data: input }];
    }),
  );

/** Returns how many seconds a request of this kind waits. */
export async function checkRequest(used: Used, name: string, request: CrewRequest, call: ToolCall): Promise<number> {
  const kinds = await kindsFor(used, call.caller);
  const kind = kinds.find((candidate) => nameOf(candidate) === name);
  if (!kind)
    throw new Problem(
      404,
      'unknown_request_kind',
      `There is no kind of request ${JSON.stringify(name)}. Use one of: ${kinds.map(nameOf).join(', ')}.`,
    );
  const { to, input, timeoutSeconds = USUAL_SECONDS } = kind.spec;
  if (to && (to === 'lead') !== (request.to === LEAD))
    throw new Problem(400, 'wrong_recipient', `A request of this kind goes to ${to === 'lead' ? 'the lead' : 'an agent'}.`);
  const flaw = input ? validatorFor(input)(request.data ?? {}) : request.data && 'this kind takes none.';
  if (flaw) throw new Problem(400, 'invalid_arguments', `The data is not valid: ${flaw}`);
  await (await kind.load()).check?.(request, call);
  return timeoutSeconds;
}

export async function tellKind(used: Used, { org, id, seq }: CrewRef & { seq: number }): Promise<void> {
  const store = used.database.scoped(org);
  const [crew, request] = [await store.table(Crews).findOne({ id }), await store.table(Mails).findOne({ crew: id, seq })];
  if (!crew || !request) return;
  const { caller, session } = crew.charter.mandate;
  const kind = await (await kindsFor(used, caller)).find((candidate) => nameOf(candidate) === request.kind)?.load();
  await kind?.settled?.({
    id: requestId(seq),
    crew: id,
    caller,
    session,
    from: request.sender,
    to: request.recipient,
    text: request.text,
    data: request.data ?? undefined,
    outcome: request.outcome!,
    reply: (await store.table(Mails).findOne({ crew: id, answers: seq }))?.text || undefined,
  });
}
