// What the model should be told now. Each is worked out from the prompt, so one that a compaction removed comes back.
import type { Contributions, Conversation, Message } from 'ffai-agent/sdk';
import { dateIn } from './dates.ts';

type Reminder = { topic: string; text: string };

const PLANNING =
  'Plan mode is on: you can read but change nothing. Work out a plan, then put it to the member with modes_exit_plan.';

function changedFacts({ rights, session, messages }: Conversation, shown: readonly Message[]): Reminder[] {
  const facts = (at: string, plan = false): string =>
    `Today is ${dateIn(rights.member.timeZone, at)}. ${plan ? PLANNING : 'Plan mode is off.'}`;
  const text = facts(messages.at(-1)?.at ?? session.createdAt, session.plan);
  const told = shown.findLast(({ kind, topic = 'facts' }) => kind === 'reminder' && topic === 'facts')?.content[0];
  return text === (told?.type === 'text' ? told.text : facts(session.createdAt)) ? [] : [{ topic: 'facts', text }];
}

const hasCall = (shown: readonly Message[], tool: string): boolean =>
  shown.some(({ content }) => content.some((block) => block.type === 'tool_use' && block.name === tool));

export function remindersFor(
  contributions: Contributions,
  conversation: Conversation,
  shown: readonly Message[],
): Reminder[] | Promise<Reminder[]> {
  const facts = changedFacts(conversation, shown);
  const due = contributions
    .list('reminders')
    .filter(({ plugin, spec }) => plugin.isOn(conversation.rights) && hasCall(shown, spec.after));
  if (due.length === 0) return facts;
  const asked = due.map(async ({ plugin, name, load }) => {
    const topic = `${plugin.id}/${name}`;
    const text = await (await load())(shown, topic);
    return text ? [{ topic, text }] : [];
  });
  return Promise.all(asked).then((lists) => facts.concat(...lists));
}
