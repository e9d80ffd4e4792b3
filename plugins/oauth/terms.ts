import type { JsonObject, Services } from 'ffai-agent/sdk';

export type Used = Pick<
  Services,
  'database' | 'snapshots' | 'identity' | 'callers' | 'directory' | 'contributions' | 'egress' | 'http' | 'keys' | 'audit' | 'log'
>;

export const SCOPE = 'chat';
export const GRANT_TYPES = ['authorization_code', 'refresh_token'];

export const PATHS = {
  authorization: '/oauth/authorize',
  token: '/oauth/token',
  registration: '/oauth/register',
  revocation: '/oauth/revoke',
};

const DAY = 86_400;

/** In seconds. */
export const LIFETIME = {
  /** Long enough to wait for a sign-in link by mail. */
  request: 1800,
  code: 60,
  accessToken: 3600,
  unusedGrant: 600,
  idleGrant: 30 * DAY,
  unusedClient: DAY,
  idleClient: 365 * DAY,
};

/** From one address in ten minutes. A whole office may share it. */
export const MOST_TRIES = { registration: 60, authorization: 300, document: 300 };

export const after = (seconds: number): Date => new Date(Date.now() + seconds * 1000);

/** RFC 8414. The library's own document would offer OpenID Connect too. */
export const metadataOf = (issuer: string): JsonObject => ({
  issuer,
  ...Object.fromEntries(Object.entries(PATHS).map(([name, path]) => [`${name}_endpoint`, issuer + path])),
  scopes_supported: [SCOPE],
  response_types_supported: ['code'],
  response_modes_supported: ['query'],
  grant_types_supported: GRANT_TYPES,
  code_challenge_methods_supported: ['S256'],
  token_endpoint_auth_methods_supported: ['none'],
  revocation_endpoint_auth_methods_supported: ['none'],
  authorization_response_iss_parameter_supported: true,
  client_id_metadata_document_supported: true,
});
