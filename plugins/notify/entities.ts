import { defineEntity } from 'ffai-agent/sdk';

export interface Sent {
  id: string;
  org: string;
  key: string;
  title: string;
  text: string;
  createdAt: Date;
}

export const Notifications = defineEntity<Sent>({
  table: 'notifications',
  key: ['id'],
  fields: { id: 'uuid', org: 'uuid', key: 'text', title: 'text', text: 'text', createdAt: 'time' },
});

export const Inbox = defineEntity<{ member: string; notification: string; org: string; read: boolean }>({
  table: 'inbox',
  key: ['member', 'notification'],
  fields: { member: 'uuid', notification: 'uuid', org: 'uuid', read: 'boolean' },
});
