import { defineEntity } from 'ffai-agent/sdk';

export interface Credential {
  hash: string;
  id: string;
  kind: 'key' | 'token' | 'cookie' | 'link' | 'operator' | 'operator_link';
  /** Both are null on the operator's, and on the link for the first admin, who does not exist yet. */
  org: string | null;
  member: string | null;
  generation: number;
  name: string | null;
  /** Null for all that the member may do. */
  scopes: string[] | null;
  /** Both are null on all but an access token. */
  resource: string | null;
  grantId: string | null;
  createdAt: Date;
  expiresAt: Date | null;
  lastUsedAt: Date | null;
}

export const Credentials = defineEntity<Credential>({
  table: 'credentials',
  key: ['hash'],
  fields: {
    hash: 'text',
    id: 'uuid',
    kind: 'text',
    org: 'uuid',
    member: 'uuid',
    generation: 'integer',
    name: 'text',
    scopes: 'json',
    resource: 'text',
    grantId: 'uuid',
    createdAt: 'time',
    expiresAt: 'time',
    lastUsedAt: 'time',
  },
});
