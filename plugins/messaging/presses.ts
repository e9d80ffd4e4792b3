// Buttons. Who pressed comes from the channel, and what the button does from storage.
import { Problem, isProblem, isUuid, type Answer, type CardPress, type ChatCard } from 'ffai-agent/sdk';
import { Cards } from './entities.ts';
import { followerFor, type Incoming } from './incoming.ts';
import { say } from './outgoing.ts';
import type { Membership } from './people.ts';
import { displaysFor, personOf, privately, type Place, type Used } from './place.ts';
import type { Entry, Step } from './queue.ts';
import type { Translate } from './words.ts';

const NOT_OPEN = 'That card has been answered, has lapsed or is for somebody else. Nothing was done.';
const UNSURE = 'I was interrupted as you pressed that button. Check whether it took effect before you press it again.';

function answerOf({ buttons = [], choices }: ChatCard, { button, choice, text }: CardPress): Answer {
  if (!buttons.some(({ id, url }) => id === button && !url)) throw new Problem(400, 'wrong_answer', NOT_OPEN);
  if (button === 'allow' || button === 'deny') return { decision: button };
  const given = text?.trim() || choices?.find(({ value }) => value === choice)?.label;
  if (!given) throw new Problem(400, 'wrong_answer', 'Pick or write an answer first.');
  return { text: given };
}

export async function pressCard(
  used: Used,
  key: string,
  place: Place,
  press: CardPress,
  all: readonly Membership[],
): Promise<Step> {
  const cards = used.database.unscoped().table(Cards);
  const open = isUuid(press.card) ? await cards.findOne({ request: press.card, person: personOf(place) }) : undefined;
  const { caller } = all.find((one) => one.caller.member === open?.member) ?? {};
  if (!open || !caller) throw new Problem(404, 'not_found', NOT_OPEN);
  const [answer, sessionId] = [answerOf(open.card, press), open.session];
  await used.turns
    .answer({ caller, sessionId, requestId: open.request, answer, idempotencyKey: key })
    .catch(async (error: unknown) => {
      // If it has been answered or has lapsed meanwhile, the card is about to say so.
      if (!isProblem(error) || error.status !== 409) throw error;
      if (error.code !== 'request_lapsed' && (await used.journal.findRequest(open.request))?.state === 'open') throw error;
    });
  return { rows: await say(used, { place: open.place, caller }, `pressed ${key}`, [{ settle: sessionId }]) };
}

export async function pressDisplay(
  used: Used,
  entry: Entry<Incoming>,
  body: Incoming & { kind: 'display' },
  all: readonly Membership[],
  t: Translate,
): Promise<Step> {
  const { place, press } = body;
  // A call cannot be given a key, so one that may have run is not made again.
  if (body.hasBegun)
    return { rows: await say(used, { place: privately(place), caller: all[0]!.caller }, entry.key, [t(UNSURE)]) };
  await entry.save({ ...body, hasBegun: true });
  const [follower, privateFollower] = [place, privately(place)].map((where) => followerFor({ place: where }));
  for (const { caller } of all) {
    try {
      const displays = await displaysFor(used, caller);
      await displays.press(caller, {
        ...press,
        channel: place.channel,
        isOnce: true,
        follower: privateFollower,
        sharedFollower: follower,
      });
      return {};
    } catch (error) {
      if (!isProblem(error)) throw error;
      if (error.status < 500 || error.code === 'unavailable') await entry.save(body);
      if (error.code === 'pressed_already') throw new Problem(409, error.code, 'This button has been pressed already.');
      if (error.code === 'request_open')
        throw new Problem(409, error.code, 'An earlier card waits for an answer. Press this again after that.');
      if (error.status !== 404) throw error;
    }
  }
  throw new Problem(404, 'not_found', NOT_OPEN);
}
