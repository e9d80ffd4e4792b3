import { defineEntity, type ChatCard } from 'ffai-agent/sdk';
import type { Place } from './place.ts';

export interface Link {
  id: string;
  person: string;
  org: string;
  member: string;
  channel: string;
  tenant: string;
  name: string | null;
  /** Set when a code made the link, which then ends at a suspension as keys do. Otherwise the directory vouches for it. */
  pairedGeneration: number | null;
  /** Their personal chat, or until there is one a group that they were met in. */
  place: Place | null;
  /** When they last picked this organisation. */
  chosenAt: Date | null;
  createdAt: Date;
}

/** A request's card, for as long as it has buttons. */
export interface OpenCard {
  request: string;
  person: string;
  org: string;
  member: string;
  session: string;
  place: Place;
  card: ChatCard;
  message: string | null;
  createdAt: Date;
}

export const Links = defineEntity<Link>({
  table: 'chat_links',
  key: ['id'],
  fields: {
    id: 'uuid',
    person: 'text',
    org: 'uuid',
    member: 'uuid',
    channel: 'text',
    tenant: 'text',
    name: 'text',
    pairedGeneration: 'integer',
    place: 'json',
    chosenAt: 'time',
    createdAt: 'time',
  },
});

export const Cards = defineEntity<OpenCard>({
  table: 'chat_cards',
  key: ['request', 'person'],
  fields: {
    request: 'uuid',
    person: 'text',
    org: 'uuid',
    member: 'uuid',
    session: 'uuid',
    place: 'json',
    card: 'json',
    message: 'text',
    createdAt: 'time',
  },
});

export const Tenants = defineEntity<{ id: string; channel: string; tenant: string; org: string }>({
  table: 'chat_tenants',
  key: ['id'],
  fields: { id: 'uuid', channel: 'text', tenant: 'text', org: 'uuid' },
});

export const Codes = defineEntity<{ person: string; digest: string; place: Place; expiresAt: Date }>({
  table: 'chat_codes',
  key: ['person'],
  fields: { person: 'text', digest: 'text', place: 'json', expiresAt: 'time' },
});
