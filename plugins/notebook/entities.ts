import { defineEntity } from 'ffai-agent/sdk';

export interface Entry {
  id: string;
  org: string;
  member: string;
  text: string;
  createdAt: Date;
}

export const Entries = defineEntity<Entry>({
  table: 'notebook_entries',
  key: ['id'],
  fields: { id: 'uuid', org: 'uuid', member: 'uuid', text: 'text', createdAt: 'time' },
});
