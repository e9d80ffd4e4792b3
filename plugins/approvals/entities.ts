import { defineEntity } from 'ffai-agent/sdk';

export interface ApprovalRequest {
  org: string;
  /** Counts from 1 in each organisation. */
  number: number;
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
  idempotencyKey: string;
  /** A hash of the input that created it, which tells a retry from a key that is used again. */
  fingerprint: string;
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
    idempotencyKey: 'text',
    fingerprint: 'text',
    createdAt: 'time',
    submittedAt: 'time',
    decidedAt: 'time',
  },
});
