// How a protected resource tells a client where to get a token (RFC 9728).
import type { IncomingMessage } from 'node:http';
import type { JsonObject } from 'ffai-agent/sdk';

export const METADATA = '/.well-known/oauth-protected-resource';

export const metadataOf = (url: string, resource: string): JsonObject => ({
  resource: url + resource,
  resource_name: 'FFAI Agent',
  authorization_servers: [url],
  scopes_supported: ['chat'],
  bearer_methods_supported: ['header'],
});

export const challengeFor = ({ headers }: IncomingMessage, url: string, resource: string): string =>
  `Bearer ${headers.authorization ? 'error="invalid_token", ' : ''}resource_metadata="${new URL(url + METADATA + resource).href}", scope="chat"`;
