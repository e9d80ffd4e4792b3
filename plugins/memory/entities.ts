import { defineEntity } from 'ffai-agent/sdk';

/** `owner` is the member, or the organisation when `member` is null. */
export interface Whose {
  org: string;
  owner: string;
  member: string | null;
}

export interface Memory extends Whose {
  key: string;
  name: string;
  kind: 'user' | 'feedback' | 'project' | 'reference';
  description: string;
  /** The names that its body links to. */
  links: string[];
  createdAt: Date;
  updatedAt: Date;
}

export const whose = (org: string, member: string | null = null): Whose => ({ org, owner: member ?? org, member });

const KEYED = { org: 'uuid', owner: 'uuid', member: 'uuid', key: 'text' } as const;

export const Memories = defineEntity<Memory>({
  table: 'memories',
  key: ['org', 'owner', 'key'],
  fields: { ...KEYED, name: 'text', kind: 'text', description: 'text', links: 'json', createdAt: 'time', updatedAt: 'time' },
});

export const Bodies = defineEntity<Whose & { key: string; body: string }>({
  table: 'memory_bodies',
  key: ['org', 'owner', 'key'],
  fields: { ...KEYED, body: 'text' },
});

export const Instructions = defineEntity<{ org: string; text: string }>({
  table: 'memory_instructions',
  key: ['org'],
  fields: { org: 'uuid', text: 'text' },
});
