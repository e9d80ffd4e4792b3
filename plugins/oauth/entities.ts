import { defineEntity } from 'ffai-agent/sdk';
import type { AdapterPayload } from 'oidc-provider';

export interface Grant {
  id: string;
  org: string;
  member: string;
  generation: number;
  clientId: string;
  /** What the app calls itself. */
  name: string;
  redirectUri: string;
  /** A path, such as /mcp. */
  resource: string;
  createdAt: Date;
  /** When the app last got a token. */
  renewedAt: Date | null;
  expiresAt: Date;
}

export const Grants = defineEntity<Grant>({
  table: 'oauth_grants',
  key: ['id'],
  fields: {
    id: 'uuid',
    org: 'uuid',
    member: 'uuid',
    generation: 'integer',
    clientId: 'text',
    name: 'text',
    redirectUri: 'text',
    resource: 'text',
    createdAt: 'time',
    renewedAt: 'time',
    expiresAt: 'time',
  },
});

export interface StoredRecord {
  /** The name of one of oidc-provider's models. */
  kind: string;
  hash: string;
  grantId: string | null;
  payload: AdapterPayload;
  /** A code or a refresh token has been spent, or a client has been given a token. */
  isUsed: boolean;
  expiresAt: Date;
}

export const Records = defineEntity<StoredRecord>({
  table: 'oauth_records',
  key: ['kind', 'hash'],
  fields: { kind: 'text', hash: 'text', grantId: 'uuid', payload: 'json', isUsed: 'boolean', expiresAt: 'time' },
});
