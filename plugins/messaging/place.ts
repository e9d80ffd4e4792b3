import { hash } from 'node:crypto';
import { Problem, notFound } from 'ffai-agent/sdk';
import type { Caller, Chat, ChatUser, Contribution, Contributions, Displays, Services } from 'ffai-agent/sdk';

export type Used = Pick<
  Services,
  | 'database'
  | 'jobs'
  | 'contributions'
  | 'callers'
  | 'orgs'
  | 'directory'
  | 'turns'
  | 'tools'
  | 'journal'
  | 'sessions'
  | 'trail'
  | 'files'
  | 'notify'
  | 'http'
  | 'audit'
  | 'redaction'
  | 'secrets'
  | 'settings'
  | 'log'
>;

/** Where somebody wrote. With `isPrivate`, it stands for the personal chat with them instead. */
export interface Place {
  readonly channel: string;
  readonly chat: Chat;
  readonly user: ChatUser;
  readonly isPrivate?: boolean;
}

/** Whom a reply is for. A stranger has no `caller`. */
export interface Addressee {
  readonly place: Place;
  readonly caller?: Caller;
  readonly session?: string;
}

export const digestOf = (...parts: readonly string[]): string => hash('sha256', JSON.stringify(parts), 'base64url');

export const tenantOf = ({ chat }: Place): string => chat.tenant.toLowerCase();
export const isGroup = ({ chat, isPrivate }: Place): boolean => chat.kind === 'group' && !isPrivate;
export const privately = (place: Place): Place => (isGroup(place) ? { ...place, isPrivate: true } : place);
export const personOf = (place: Place): string => digestOf(place.channel, tenantOf(place), 'person', place.user.id);

/** A personal chat goes by its person, since it may have yet to be opened. */
export const conversationOf = (place: Place): string =>
  isGroup(place) ? digestOf(place.channel, tenantOf(place), 'group', place.chat.id) : personOf(place);

export function channelNamed(contributions: Contributions, id: string | undefined): Contribution<'chatChannels'> {
  const entry = contributions.list('chatChannels').find(({ plugin }) => plugin.id === id);
  if (!entry) throw new Problem(404, 'not_found', `The plugin ${JSON.stringify(id)} has no entry under chatChannels.`);
  return entry;
}

export async function displaysFor({ contributions, callers }: Used, caller: Caller): Promise<Displays> {
  const rights = await callers.rights(caller);
  const entry = rights && contributions.list('chatDisplays').find(({ plugin }) => plugin.isOn(rights));
  if (!entry) throw notFound('display');
  return entry.load();
}
