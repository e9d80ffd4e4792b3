import { defineEntity } from 'ffai-agent/sdk';

export const Identities = defineEntity<{ org: string; issuer: string; subject: string; member: string }>({
  table: 'identities',
  key: ['issuer', 'subject', 'org'],
  fields: { org: 'uuid', issuer: 'text', subject: 'text', member: 'uuid' },
});
