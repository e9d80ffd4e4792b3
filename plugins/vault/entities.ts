import { defineEntity } from 'ffai-agent/sdk';

export interface Secret {
  org: string;
  name: string;
  sealed: string;
  updatedAt: Date;
}

export const Secrets = defineEntity<Secret>({
  table: 'secrets',
  key: ['org', 'name'],
  fields: { org: 'uuid', name: 'text', sealed: 'text', updatedAt: 'time' },
});
