import { defineEntity, type Numbered, type Searchable } from 'ffai-agent/sdk';

export interface Project extends Numbered, Searchable {
  owner: string;
  /** The owner's, when the project was created. */
  department: string | null;
  name: string;
  description: string;
  status: 'planned' | 'active' | 'at_risk' | 'done' | 'cancelled';
  statusNote: string;
  dueOn: string | null;
  createdAt: Date;
  updatedAt: Date;
}

export const ProjectRows = defineEntity<Project>({
  table: 'projects',
  key: ['org', 'number'],
  fields: {
    org: 'uuid',
    number: 'integer',
    owner: 'uuid',
    department: 'uuid',
    name: 'text',
    description: 'text',
    status: 'text',
    statusNote: 'text',
    dueOn: 'text',
    searchText: 'text',
    idempotencyKey: 'text',
    fingerprint: 'text',
    createdAt: 'time',
    updatedAt: 'time',
  },
});
