import { defineEntity } from 'ffai-agent/sdk';

export interface Secret {
  org: string;
  name: string;
  sealed: string | null;
  variable: string | null;
  updatedAt: Date;
}

export const Secrets = defineEntity<Secret>({
  table: 'secrets',
  key: ['org', 'name'],
  fields: { org: 'uuid', name: 'text', sealed: 'text', variable: 'text', updatedAt: 'time' },
});

export interface DataKey {
  org: string;
  rootKey: string;
  sealed: string;
}

export const DataKeys = defineEntity<DataKey>({
  table: 'data_keys',
  key: ['org'],
  fields: { org: 'uuid', rootKey: 'text', sealed: 'text' },
});

export const PrivateValues = defineEntity<{ org: string; label: string; sealed: string }>({
  table: 'private_values',
  key: ['org', 'label'],
  fields: { org: 'uuid', label: 'text', sealed: 'text' },
});
