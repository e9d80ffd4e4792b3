// Turns a turn's end into what the chat is sent, in the commit that ends it.
import { isMembers } from 'ffai-agent/sdk';
import type { BatchRow, FollowedTurn, Follower, ToolResultEvent, TurnEnding, TurnEvent } from 'ffai-agent/sdk';
import { resultCard } from './cards.ts';
import type { About, Incoming, Said } from './incoming.ts';
import { Live } from './live.ts';
import { say, type Item } from './outgoing.ts';
import type { Pace } from './pace.ts';
import { digestOf, isGroup, privately, type Place, type Used } from './place.ts';
import { enqueue, forget, keptBody, laneOf, wake } from './queue.ts';
import { wordsFor, type Translate } from './words.ts';

/** What a turn made beside its text. */
interface Made {
  readonly displays: Map<string, number>;
  readonly files: { id: string; name: string }[];
  lastResult?: ToolResultEvent;
}

interface Watched extends Made {
  readonly live: Live;
  readonly storing: Promise<unknown>[];
}

/** After a crash, the messages are all that is left of it. */
async function madeInStorage({ journal }: Used, session: string): Promise<Made> {
  const stored = await journal.load(session);
  const blocks = stored?.lease ? stored.messages.slice(stored.lease.turn.from).flatMap(({ content }) => content) : [];
  const results = blocks.filter((block) => block.type === 'tool_result');
  const displays = results.flatMap((result) => result.displays ?? []).map(({ id, version }) => [id, version] as const);
  return { displays: new Map(displays), files: results.flatMap(({ files }) => files ?? []) };
}

async function hasWrittenSinceMessage({ journal }: Used, session: string): Promise<boolean> {
  const at = (await journal.load(session))?.messages.findLast(isMembers)?.at;
  return (await journal.writes(session)).some((write) => !at || Date.parse(write.at) >= Date.parse(at));
}

/** What is still to do: the answer in private that the speaker is owed, and carrying on after an interruption. */
async function sequels(
  used: Used,
  { caller, session, about }: FollowedTurn,
  ending: TurnEnding,
  willResume: boolean,
): Promise<BatchRow[]> {
  const { place, origin } = about as About;
  const { result, request, needsPrivacy } = ending;
  const lane = laneOf('in', place);
  const rows = [await wake(used, lane)];
  const said = origin && needsPrivacy && (await keptBody<Said>(used, lane, origin));
  const isReadOnly =
    (said || willResume) && (request?.ask.kind === 'permission' || (await hasWrittenSinceMessage(used, session)));
  if (said) {
    const body: Incoming = { ...said, place: privately(place), caller, isRepeated: true, isReadOnly: !!isReadOnly };
    rows.push(...(await enqueue(used, 'in', body, [[digestOf('private', origin), body]])));
  }
  if (willResume) {
    const [text, resumes] = [(await wordsFor(used, caller))('Please go on.'), { session, turn: result.turnId, origin }];
    const body: Incoming = { kind: 'message', text, place, caller, resumes, isReadOnly: !!isReadOnly };
    rows.push(...(await enqueue(used, 'in', { ...body, session }, [[digestOf('resume', result.turnId), body]], true)));
  } else if (origin && !request) rows.push(forget(lane, origin));
  return rows;
}

/** A button's call has no model to say how it went. A card that was declined says so itself. */
function outcomeOf({ displays, files, lastResult }: Made, place: Place, t: Translate): string {
  if (!lastResult?.isError) return displays.size + files.length === 0 ? t('Done.') : '';
  const { code, message } = lastResult.output as { code: string; message: string };
  return code === 'denied_by_member' ? '' : isGroup(place) ? t('That did not work.') : message;
}

function troubleOf({ result: { subtype, error } }: TurnEnding, t: Translate): string | undefined {
  if (subtype === 'interrupted') return t('I was interrupted. Send a message to go on.');
  return error && subtype !== 'cancelled' ? t('I could not finish: {reason}', { reason: t(error.message) }) : undefined;
}

export function followerOf(used: Used, pace: Pace): Follower {
  const watched = new Map<string, Watched>();

  /** A write's output in a group is in no message, so it is stored for the speaker at once. */
  async function givePrivately({ caller, session, about }: FollowedTurn, id: string, event: ToolResultEvent): Promise<void> {
    const card = resultCard(event.private, event.isError, await wordsFor(used, caller));
    await used.database.batch(await say(used, { place: privately((about as About).place), caller, session }, id, [{ card }]));
  }

  return {
    begun(followed, turn, cause) {
      const { place, mayStream = false } = followed.about as About;
      const { caller, session } = followed;
      const live = new Live(used, pace, place, followed, mayStream && cause === 'message');
      const seen: Watched = { live, displays: new Map(), files: [], storing: [] };
      const store = (work: Promise<unknown>): number =>
        seen.storing.push(work.catch((err: unknown) => used.log.error({ err, session }, 'A message for a chat was not stored.')));
      watched.set(turn.id, seen);
      void turn.done.then(() => (watched.delete(turn.id), live.end()));
      if (cause === 'answer')
        store(
          say(used, { place: privately(place), caller }, `answered ${turn.id}`, [{ settle: session }]).then(used.database.batch),
        );
      turn.subscribe((event: TurnEvent, id) => {
        live.see(event);
        if (event.type === 'display') seen.displays.set(event.id as string, event.version as number);
        if (event.type !== 'tool_result') return;
        seen.lastResult = event;
        seen.files.push(...(event.files ?? []));
        if ('private' in event) store(givePrivately(followed, id, event));
      });
    },

    async ending(followed, ending) {
      const [{ caller, session }, { place, mayResume }] = [followed, followed.about as About];
      const { result, request } = ending;
      const [here, aside] = [place, privately(place)].map((where) => ({ place: where, caller, session }));
      if (result.error?.code === 'request_lapsed')
        return [
          ...(await say(used, aside!, `lapsed ${result.turnId}`, [{ settle: session }])),
          ...(await sequels(used, followed, ending, false)),
        ];

      const seen = watched.get(result.turnId);
      const [stream, t] = await Promise.all([seen?.live.end(), wordsFor(used, caller), ...(seen?.storing ?? [])]);
      const made = seen ?? (await madeInStorage(used, session));
      const { displays, files } = made;
      const willResume = result.subtype === 'interrupted' && mayResume === true;
      const trouble = willResume ? undefined : troubleOf(ending, t);
      const isSilent = !result.text.trim() && result.subtype === 'end_turn';
      const text = seen?.live.isStopped ? '' : isSilent ? outcomeOf(made, place, t) : result.text;

      const open: (Item | string)[] = [{ text, stream }, ...[...displays].map(([id, version]) => ({ display: { id, version } }))];
      const own: (Item | string)[] = [];
      if (files.length > 0) {
        const buttons = files.map(({ id, name }) => ({ id, label: name, url: `${used.http.url}/api/files/${id}` }));
        for (let at = 0; at < buttons.length; at += 5)
          own.push({ card: { id: 'files', title: t('Files'), buttons: buttons.slice(at, at + 5) } });
      }
      if (trouble) own.push(trouble);
      if (request) own.push({ request });
      if (isGroup(place) && request)
        open.push(t('I have asked you in our personal chat. Other messages here wait for your answer.'));
      else if (isGroup(place) && own.length > 0) open.push(t('There is more for you in our personal chat.'));
      return [
        ...(await say(used, here!, `reply ${result.turnId}`, isGroup(place) ? open : [...open, ...own])),
        ...(isGroup(place) ? await say(used, aside!, `aside ${result.turnId}`, own) : []),
        ...(await sequels(used, followed, ending, willResume)),
      ];
    },
  };
}
