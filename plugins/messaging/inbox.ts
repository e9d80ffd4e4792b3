// Handles the head of a conversation's inbox: identifies its sender, admits them, and passes it on.
import { isProblem, messageOf, type ChatFailure } from 'ffai-agent/sdk';
import { CHOICE, choose, offerChoice } from './choosing.ts';
import { converse } from './converse.ts';
import { Links } from './entities.ts';
import { commandIn, type Incoming, type Said } from './incoming.ts';
import { MOST, isAllowed } from './limits.ts';
import { say } from './outgoing.ts';
import { invitation } from './pairing.ts';
import { meet, membershipsOf, type Membership, type Refusal } from './people.ts';
import { isGroup, personOf, privately, type Place, type Used } from './place.ts';
import { pressCard, pressDisplay } from './presses.ts';
import { dropWaiting, laneOf, wake, type Entry, type Step } from './queue.ts';
import { findSession, newSession } from './sessions.ts';
import { wordsIn, type Translate } from './words.ts';

const TRIES = 4;
const BUSY = ['turn_running', 'session_busy', 'too_many_turns', 'unavailable'];

const EXPLANATIONS: Record<Refusal, string> = {
  unbound: 'I am not set up for your company yet. Ask whoever runs FFAI Agent to add the tenant `{tenant}`.',
  stranger: 'I do not know you yet.',
  suspended: 'Your account is suspended. Ask your admin.',
  off: 'Your organisation has not switched me on for you here. Ask your admin.',
};
const NOT_IN_GROUP = 'I cannot answer you here yet. Send me a personal message to learn why.';
const HELP = [
  '/new: Start a new session.',
  '/stop: Stop the reply, and drop your messages that wait.',
  '/org: Pick another of your organisations.',
  '/link: Get a code that links this chat account to a member.',
];

/** Once a minute at most, and once more for /link. */
async function turnAway(used: Used, { key, body }: Entry<Incoming>, why: Refusal): Promise<Step> {
  const { place } = body;
  const t = wordsIn(used, place.user.language);
  const wantsCode = body.kind === 'message' && commandIn(body.text) === 'link';
  if (body.caller || !(await isAllowed(used, `told ${isGroup(place)} ${wantsCode} ${personOf(place)}`, 1, 60))) return {};
  if (isGroup(place)) return { rows: await say(used, { place }, key, [t(NOT_IN_GROUP)]) };
  const mayPair = why === 'stranger' || (why !== 'unbound' && wantsCode);
  const lines = [t(EXPLANATIONS[why], { tenant: place.chat.tenant }), ...(mayPair ? [await invitation(used, place, t)] : [])];
  return { rows: await say(used, { place }, key, [lines.join(' ')]) };
}

async function onMessage(
  used: Used,
  entry: Entry<Incoming>,
  body: Incoming & Said,
  all: Membership[],
  t: Translate,
): Promise<Step> {
  const [{ key }, { place }, who] = [entry, body, all[0]!];
  const { caller } = who;
  const command = body.caller ? undefined : commandIn(body.text);
  const reply = async (text: string, where: Place = place): Promise<Step> => ({
    rows: await say(used, { place: where, caller, isDisposable: true }, key, [text]),
  });

  if (command === 'link') return reply(await invitation(used, privately(place), t), privately(place));
  if (command === 'org') return offerChoice(used, key, place, all, t);
  if (command === 'stop') {
    const [dropped, session] = [await dropWaiting(used, place, caller, key), await findSession(used, place, caller)];
    const isStopped = !!session && !!(await used.journal.status(session)) && (await used.turns.cancel(caller, session));
    const text =
      dropped > 0
        ? 'Stopped. Your messages that were waiting are dropped.'
        : isStopped
          ? 'Stopped.'
          : 'Nothing of yours is running.';
    return { rows: [...(await reply(t(text))).rows!, await wake(used, laneOf('in', place))] };
  }
  if (all.length > 1 && !who.link?.chosenAt)
    return { ...(await offerChoice(used, key, place, all, t)), keep: { ...body, text: used.redaction.text(body.text) } };
  if (command === 'new') {
    const session = await findSession(used, place, caller);
    if (session && (await used.journal.status(session))?.lease) return { isBlocked: true };
    await newSession(used, place, caller);
    return reply(t('This is a new session.'));
  }
  if (body.text.trim() === '' && !body.files?.length && !body.uploads?.length) return reply(t('Ask me anything, or send /help.'));
  if (command === 'help') await used.database.batch((await reply(HELP.map((line) => `- ${t(line)}`).join('\n'))).rows!);
  return converse(used, entry, body, who);
}

async function dispatch(used: Used, entry: Entry<Incoming>, all: Membership[], t: Translate): Promise<Step> {
  const { key, body } = entry;
  const { place } = body;
  if (body.kind === 'message') return onMessage(used, entry, body, all, t);
  if (body.kind === 'display') return pressDisplay(used, entry, body, all, t);
  if (body.kind === 'card')
    return body.press.card.startsWith(CHOICE)
      ? choose(used, key, place, body.press, all, t)
      : pressCard(used, key, place, body.press, all);
  const hello = isGroup(place) ? 'Hello. Mention me with a question, or with /help.' : 'Ask me anything, or send /help.';
  return { rows: await say(used, { place }, key, [t(hello)]) };
}

export async function handle(used: Used, entry: Entry<Incoming>): Promise<Step> {
  const { key, body, attempts, ageMs } = entry;
  const { place } = body;
  if (body.kind === 'removed') {
    if (!isGroup(place))
      await used.database
        .unscoped()
        .table(Links)
        .update({ person: personOf(place) }, { place: null });
    return {};
  }
  let [t, caller] = [wordsIn(used, place.user.language), body.caller];
  try {
    const all = await membershipsOf(used, place, body.caller?.org);
    if (typeof all === 'string') return await turnAway(used, entry, all);
    if (body.caller && body.caller.member !== all[0]!.caller.member) return {};
    [t, caller] = [wordsIn(used, all[0]!.rights.member.language), all[0]!.caller];
    if (!body.caller) for (const one of all) await meet(used, place, one);
    const step = await dispatch(used, entry, all, t).catch((error: unknown) => {
      const isBusy =
        isProblem(error) && (BUSY.includes(error.code) || (error.code === 'request_open' && body.kind === 'message'));
      if (!isBusy) throw error;
      return { isBlocked: true };
    });
    if (!step.isBlocked || ageMs < MOST.waitMs) return step;
    return {
      rows: await say(used, { place, caller }, key, [
        t('A message waited an hour for its turn, and was dropped. Send it again.'),
      ]),
    };
  } catch (err) {
    const isClear = (isProblem(err) && err.status < 500) || (err as ChatFailure).isFinal === true;
    const failure = used.redaction.text(messageOf(err)).slice(0, 500);
    if (!isClear) used.log.warn({ err, channel: place.channel }, 'A message from a chat could not be handled.');
    if (!isClear && attempts + 1 < TRIES) return { failure, retryMs: 1000 * 2 ** attempts };
    const reason = isClear || isProblem(err) ? t(failure) : t('Something went wrong on the server. Try again later.');
    const rows = await say(used, { place: privately(place), caller }, `refused ${key}`, [reason]);
    if (isGroup(place) && body.kind === 'message')
      rows.push(...(await say(used, { place }, key, [t('There is more for you in our personal chat.')])));
    return { rows };
  }
}
