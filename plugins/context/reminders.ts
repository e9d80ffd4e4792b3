// What the model should be told now. Each is worked out from the prompt, so one that a compaction removed comes back.
import type { Contributions, Conversation } from 'ffai-agent/sdk';
import { dateIn } from './dates.ts';
import type { View } from './view.ts';

type Reminder = { topic: string; text: string };

const PLANNING =
  'Plan mode is on: you can read but change nothing. Work out a plan, then put it to the member with modes_exit_plan.';
const PLANNING_BELOW = 'Plan mode is on: you can read but change nothing.';

function changedFacts({ rights, session, messages }: Conversation, { reminders }: View): Reminder[] {
  const planning = session.kind === 'child' ? PLANNING_BELOW : PLANNING;
  const facts = (at: string, plan = false): string =>
    `Today is ${dateIn(rights.member.timeZone, at)}. ${plan ? planning : 'Plan mode is off.'}`;
  const text = facts(messages.at(-1)?.at ?? session.createdAt, session.plan);
  const told = reminders.get('facts')?.content[0];
  return text === (told?.type === 'text' ? told.text : facts(session.createdAt)) ? [] : [{ topic: 'facts', text }];
}

export function remindersFor(
  contributions: Contributions,
  conversation: Conversation,
  view: View,
): Reminder[] | Promise<Reminder[]> {
  const facts = changedFacts(conversation, view);
  const due = contributions
    .list('reminders')
    .filter(({ plugin, spec }) => plugin.isOn(conversation.rights) && view.called.has(spec.after));
  if (due.length === 0) return facts;
  const asked = due.map(async ({ plugin, name, load }) => {
    const topic = `${plugin.id}/${name}`;
    const text = await (await load())(view.messages, topic);
    return text ? [{ topic, text }] : [];
  });
  return Promise.all(asked).then((lists) => facts.concat(...lists));
}
