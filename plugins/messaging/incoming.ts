// What waits in a conversation's inbox, and how it gets there.
import { Problem } from 'ffai-agent/sdk';
import type { Caller, CardPress, ChatAttachment, DisplayPress, FollowerRef, Inbound } from 'ffai-agent/sdk';
import { MOST, isAllowed } from './limits.ts';
import { say } from './outgoing.ts';
import { conversationOf, digestOf, type Place, type Used } from './place.ts';
import { enqueue, laneOf, roomIn } from './queue.ts';
import { wordsIn } from './words.ts';

export interface Said {
  readonly kind: 'message';
  readonly text: string;
  readonly files?: readonly ChatAttachment[];
  /** The ids of `files`, once they are stored. */
  readonly uploads?: readonly string[];
  /** It was said in a group, and is put again in private. */
  readonly isRepeated?: boolean;
  /** It carries on a turn that was interrupted, unless the session has moved on since. */
  readonly resumes?: { readonly session: string; readonly turn: string; readonly origin?: string };
  readonly isReadOnly?: boolean;
}

export type Incoming = {
  readonly place: Place;
  /** Set where the person's choice no longer counts. */ readonly caller?: Caller;
} & (
  | Said
  | { readonly kind: 'card'; readonly press: CardPress }
  | { readonly kind: 'display'; readonly press: DisplayPress; readonly hasBegun?: boolean }
  | { readonly kind: 'installed' }
  | { readonly kind: 'removed' }
);

/** What the follower knows of a turn. */
export type About = {
  readonly place: Place;
  /** The key of the message that began it. */
  readonly origin?: string;
  readonly mayStream?: boolean;
  readonly mayResume?: boolean;
};

export function followerFor({ place, ...about }: About): FollowerRef {
  const { id, externalId } = place.user;
  return { name: 'chat', about: { ...about, place: { ...place, user: { id, externalId } } } };
}

export const commandIn = (text: string): string | undefined => /^\s*\/([a-z]+)\s*$/i.exec(text)?.[1]!.toLowerCase();

export async function receive(used: Used, channel: string, { id, chat, user, ...what }: Inbound): Promise<void> {
  if (!/^[!-~]{1,200}$/.test(chat.tenant) || !id || !chat.id || !user.id)
    throw new Problem(400, 'invalid_message', 'A message needs an id, a tenant, a chat and a sender.');
  const [place, key] = [{ channel, chat, user }, digestOf(chat.id, id)];
  const body: Incoming = { place, ...what };
  const way = what.kind === 'card' || (what.kind === 'message' && commandIn(what.text) === 'stop') ? 'urgent' : 'in';
  if (JSON.stringify(body).length > MOST.inboundChars)
    throw new Problem(413, 'message_too_long', `A message holds at most ${MOST.inboundChars} characters.`);
  const { refusals } = await used.database.batch([
    roomIn(laneOf(way, place), key, MOST.waitingIn),
    roomIn(laneOf('out', place), key, MOST.waitingOut),
    ...(await enqueue(used, way, { place }, [[key, body]])),
  ]);
  if (refusals.length === 0) return;
  const full = 'Too many messages are waiting here, so I did not take the last. Send it again once I have answered.';
  // A platform does not show its users the refusal.
  if (await isAllowed(used, `full ${conversationOf(place)}`, 1, 60))
    await used.database.batch(await say(used, { place }, `full ${key}`, [wordsIn(used, user.language)(full)]));
  throw new Problem(429, 'too_many_messages', full, 10);
}
