import { defineEntity } from 'ffai-agent/sdk';
import type { Attributes } from './attributes.ts';

export interface Resource {
  id: string;
  org: string;
  type: 'User' | 'Group';
  name: string;
  externalId: string | null;
  attributes: Attributes;
  createdAt: Date;
  updatedAt: Date;
}

export const Resources = defineEntity<Resource>({
  table: 'scim_resources',
  key: ['id'],
  fields: {
    id: 'uuid',
    org: 'uuid',
    type: 'text',
    name: 'text',
    externalId: 'text',
    attributes: 'json',
    createdAt: 'time',
    updatedAt: 'time',
  },
});
