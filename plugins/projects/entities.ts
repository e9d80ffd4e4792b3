import { defineEntity } from 'ffai-agent/sdk';

export interface Project {
  org: string;
  /** Counts from 1 in each organisation. */
  number: number;
  owner: string;
  /** The owner's, when the project was created. */
  department: string | null;
  name: string;
  description: string;
  status: 'planned' | 'active' | 'at_risk' | 'done' | 'cancelled';
  statusNote: string;
  dueOn: string | null;
  idempotencyKey: string;
  /** A hash of the input that created it, which tells a retry from a key that is used again. */
  fingerprint: string;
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
    idempotencyKey: 'text',
    fingerprint: 'text',
    createdAt: 'time',
    updatedAt: 'time',
  },
});
