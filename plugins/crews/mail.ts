// Mailboxes, and the one protocol of requests and responses.
import { Problem, type CrewOutcome } from 'ffai-agent/sdk';
import { refOf, type Change } from './change.ts';
import { LEAD, Mails, type Mail } from './entities.ts';
import { capReached, mailText, requestId } from './words.ts';

type Draft = Pick<Mail, 'sender' | 'recipient' | 'text' | 'kind' | 'data' | 'expiresAt' | 'answers' | 'outcome'>;

const isThere = (change: Change, name: string): boolean => name === LEAD || change.agent(name)?.state !== 'gone';

/** The lead's mailbox is its session's notes. */
async function deliver(change: Change, draft: Draft): Promise<Mail> {
  const { id: crew, org, session, tally } = change.crew;
  const isRead = draft.recipient === LEAD;
  const mail: Mail = { ...draft, crew, org, session, seq: ++tally.mail, at: new Date(), isUnread: !isRead };
  await change.store.table(Mails).insert(mail);
  if (isRead) change.tell(mailText([mail]), { wake: true });
  else if (mail.answers) change.agent(mail.recipient)!.hasResponse = true;
  return mail;
}

export function recipientsOf(change: Change, sender: string, to: string, mayBeAll = false): string[] {
  const others = [LEAD, ...change.crew.agents.map(({ name }) => name)].filter((name) => name !== sender && isThere(change, name));
  if (mayBeAll && to === 'all') return others;
  if (others.includes(to)) return [to];
  throw new Problem(404, 'unknown_recipient', `You cannot write to ${JSON.stringify(to)}. Use one of: ${others.join(', ')}.`);
}

/** Sends all of them or none. */
export async function send(change: Change, drafts: readonly Draft[]): Promise<Mail[]> {
  const { tally, charter } = change.crew;
  const left = charter.messages - tally.messages;
  if (drafts.length > left)
    throw new Problem(
      429,
      'message_cap',
      `The crew may send ${charter.messages} messages, and has ${left} left. Nothing was sent.`,
    );
  const sent: Mail[] = [];
  for (const draft of drafts) sent.push(await deliver(change, draft));
  tally.messages += drafts.length;
  if (drafts.length === left) change.tell(capReached(charter.messages), { wake: true });
  for (const { expiresAt } of drafts) if (expiresAt) change.tend(expiresAt.getTime());
  change.tend();
  return sent;
}

/** A response does not count towards the cap, so that whatever was asked can be answered. */
export async function settle(change: Change, request: Mail, outcome: CrewOutcome, reply = ''): Promise<void> {
  const { crew, seq, sender, recipient, kind } = request;
  await change.store.table(Mails).update({ crew, seq }, { outcome, isUnread: false });
  change.open = change.open.filter((other) => other !== request);
  if (outcome === 'approved' && kind === 'plan') change.agent(sender)!.isApproved = true;
  if (outcome === 'approved' && kind === 'shutdown') change.agent(recipient)!.isLeaving = true;
  if (isThere(change, sender) && !change.crew.ended)
    await deliver(change, { sender: recipient, recipient: sender, text: reply, answers: seq, outcome });
  change.jobs.push({ name: 'settled', data: { ...refOf(change.crew), seq } });
}

export async function expire(change: Change): Promise<void> {
  for (const request of change.open) if (request.expiresAt!.getTime() <= change.now) await settle(change, request, 'expired');
}

export async function respond(change: Change, by: string, id: string, isApproved: boolean, reply?: string): Promise<void> {
  const own = change.open.filter(({ recipient, expiresAt }) => recipient === by && expiresAt!.getTime() > change.now);
  const request = own.find(({ seq }) => requestId(seq) === id);
  if (!request) {
    const waiting = own.map(({ seq }) => requestId(seq)).join(', ') || 'none';
    throw new Problem(
      404,
      'unknown_request',
      `${JSON.stringify(id)} is not a request that waits for you. It may have been answered or have expired. Waiting: ${waiting}.`,
    );
  }
  await settle(change, request, isApproved ? 'approved' : 'refused', reply);
  change.tend();
}
