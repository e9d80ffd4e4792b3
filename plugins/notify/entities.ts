import { defineEntity, type Destination, type Notification } from 'ffai-agent/sdk';

export interface Sent {
  id: string;
  org: string;
  key: string;
  title: string;
  text: string;
  createdAt: Date;
  /** Set for a private one, of which each member has a copy. */
  member: string | null;
  session: string | null;
  request: string | null;
  displays: NonNullable<Notification['displays']> | null;
}

export const Notifications = defineEntity<Sent>({
  table: 'notifications',
  key: ['id'],
  fields: {
    id: 'uuid',
    org: 'uuid',
    key: 'text',
    title: 'text',
    text: 'text',
    createdAt: 'time',
    member: 'uuid',
    session: 'uuid',
    request: 'uuid',
    displays: 'json',
  },
});

export const Inbox = defineEntity<{ member: string; notification: string; org: string; read: boolean }>({
  table: 'inbox',
  key: ['member', 'notification'],
  fields: { member: 'uuid', notification: 'uuid', org: 'uuid', read: 'boolean' },
});

/** What its member is given. */
export const contentOf = ({ id, title, text, session, request, displays }: Sent): Parameters<Destination['deliver']>[1] => ({
  id,
  title,
  text,
  session: session ?? undefined,
  request: request ?? undefined,
  displays: displays ?? undefined,
});
