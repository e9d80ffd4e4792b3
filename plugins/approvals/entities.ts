import { defineEntity, type Numbered, type Searchable } from 'ffai-agent/sdk';

export interface ApprovalRequest extends Numbered, Searchable {
  requester: string;
  /** The requester's, when the request was submitted. */
  department: string | null;
  title: string;
  details: string;
  /** A decimal as text, so that nothing is rounded. */
  amount: string | null;
  currency: string | null;
  status: 'draft' | 'pending' | 'approved' | 'rejected';
  decider: string | null;
  comment: string | null;
  createdAt: Date;
  submittedAt: Date | null;
  decidedAt: Date | null;
}

export const RequestRows = defineEntity<ApprovalRequest>({
  table: 'approval_requests',
  key: ['org', 'number'],
  fields: {
    org: 'uuid',
    number: 'integer',
    requester: 'uuid',
    department: 'uuid',
    title: 'text',
    details: 'text',
    amount: 'text',
    currency: 'text',
    status: 'text',
    decider: 'uuid',
    comment: 'text',
    searchText: 'text',
    idempotencyKey: 'text',
    fingerprint: 'text',
    createdAt: 'time',
    submittedAt: 'time',
    decidedAt: 'time',
  },
});
