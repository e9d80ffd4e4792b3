import { defineEntity, type HookSpec } from 'ffai-agent/sdk';

/** It has one of `script`, `url` and `skill`. `url` and `secret` are references to the vault's private values. */
export interface Definition extends HookSpec {
  script?: string;
  url?: string;
  secret?: string;
  skill?: string;
  enabled?: boolean;
}

export interface HookRow {
  org: string;
  owner: string;
  name: string;
  definition: Omit<Definition, 'secret'>;
  updatedAt: Date;
}

export const Hooks = defineEntity<HookRow>({
  table: 'hooks',
  key: ['org', 'owner', 'name'],
  fields: { org: 'uuid', owner: 'uuid', name: 'text', definition: 'json', updatedAt: 'time' },
});
