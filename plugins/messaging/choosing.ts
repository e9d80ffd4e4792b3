// A member of several organisations picks the one that they speak in.
import { Problem, type CardPress } from 'ffai-agent/sdk';
import { Links } from './entities.ts';
import type { Incoming } from './incoming.ts';
import { say } from './outgoing.ts';
import type { Membership } from './people.ts';
import { digestOf, isGroup, personOf, privately, type Place, type Used } from './place.ts';
import { enqueue, forget, keptBody, laneOf, type Step } from './queue.ts';
import type { Translate } from './words.ts';

export const CHOICE = 'organisation';

/** The card names the message that waits for the choice, if one does. */
export async function offerChoice(
  used: Used,
  key: string,
  place: Place,
  all: readonly Membership[],
  t: Translate,
): Promise<Step> {
  const card = {
    id: [CHOICE, laneOf('in', place), key].join(':'),
    title: t('Which organisation do you want to work in?'),
    text: t('Send /org to change it later.'),
    choices: all.map(({ rights: { org } }) => ({ label: org.name, value: org.id })),
    buttons: [{ id: 'choose', label: t('Choose'), style: 'primary' as const }],
  };
  const rows = await say(used, { place: privately(place), caller: all[0]!.caller, isDisposable: true }, key, [{ card }]);
  if (isGroup(place)) rows.push(...(await say(used, { place }, key, [t('There is more for you in our personal chat.')])));
  return { rows };
}

export async function choose(
  used: Used,
  key: string,
  place: Place,
  press: CardPress,
  all: readonly Membership[],
  t: Translate,
): Promise<Step> {
  const chosen = all.find(({ caller }) => caller.org === press.choice);
  if (!chosen) throw new Problem(400, 'wrong_answer', 'Pick or write an answer first.');
  const [{ caller, rights }, person] = [chosen, personOf(place)];
  await used.database.scoped(caller.org).table(Links).update({ person }, { chosenAt: new Date() });
  const card = { id: 'chosen', title: t('You now work in {name}', { name: rights.org.name }) };
  const rows = await say(used, { place: privately(place), caller, isDisposable: true }, key, [{ card }]);
  const [, lane, held] = /^\w+:(in [\w-]+):([\w-]+)$/.exec(press.card) ?? [];
  const waiting = held && (await keptBody<Incoming>(used, lane!, held));
  if (waiting && waiting.place && personOf(waiting.place) === person)
    rows.push(
      forget(lane!, held),
      ...(await enqueue(used, 'in', { place: waiting.place, caller }, [[digestOf('chosen', held), waiting]])),
    );
  return { rows };
}
