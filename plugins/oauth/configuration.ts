import { generateKeyPairSync } from 'node:crypto';
import type { Configuration, KoaContextWithOIDC } from 'oidc-provider';
import { narrow } from './clients.ts';
import { errors } from './library.ts';
import { storageOf } from './storage.ts';
import { LIFETIME, PATHS, SCOPE, type Used } from './terms.ts';

/** Followed by a request's id. The cookie that ties a request to its browser goes only there. */
export const REQUESTS = '/api/me/app-requests/';

const OFF = { enabled: false };

export function configurationOf(used: Used, mayFetch: (context: KoaContextWithOIDC) => Promise<boolean>): Configuration {
  const { contributions, identity, http, keys, egress } = used;
  const resources = (): string[] =>
    contributions
      .list('routes')
      .flatMap(({ spec }) => identity.tokens.resourceOf(spec) ?? [])
      .map((path) => http.url + path);

  return {
    adapter: storageOf(used),
    routes: PATHS,
    responseTypes: ['code'],
    clientAuthMethods: ['none'],
    clientDefaults: { token_endpoint_auth_method: 'none', id_token_signed_response_alg: 'EdDSA' },
    extraClientMetadata: { properties: ['application_type'], validator: (_context, _key, _value, client) => narrow(client) },
    pkce: { required: () => true },
    // The library wants a key for ID tokens. None is ever issued, so this one signs nothing.
    jwks: { keys: [generateKeyPairSync('ed25519').privateKey.export({ format: 'jwk' })] },
    cookies: {
      // The first one signs. During a rotation that is the key that every replica holds.
      keys: [keys.previousId ?? keys.id, keys.id].map((root) => keys.derive('cookies', root)),
      names: { session: 'ffai_oauth', interaction: 'ffai_oauth_request', resume: 'ffai_oauth_resume' },
      long: { httpOnly: true, sameSite: 'lax', path: PATHS.authorization },
    },
    ttl: {
      Interaction: LIFETIME.request,
      Session: LIFETIME.code,
      AuthorizationCode: LIFETIME.code,
      AccessToken: LIFETIME.accessToken,
      RefreshToken: LIFETIME.idleGrant,
    },
    expiresWithSession: () => false,
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    revokeGrantPolicy: () => true,
    // The member's standing is checked each time that their grant is read.
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    interactions: { url: (_context, { uid }) => REQUESTS + uid },
    fetch: (url, { headers, signal } = {}) =>
      egress.fetch(url as string, { headers: [...new Headers(headers)], signal, redirect: 'manual' }) as Promise<never>,

    /** The address holds only a code, so nobody can put words on the page. */
    renderError(context, problem) {
      if (context.accepts('json', 'html') === 'html') context.redirect(`${http.url}/#/not-connected/${problem.error}`);
      else context.body = problem;
    },

    features: {
      devInteractions: OFF,
      dPoP: OFF,
      pushedAuthorizationRequests: OFF,
      rpInitiatedLogout: OFF,
      userinfo: OFF,
      registration: { enabled: true, issueRegistrationAccessToken: false },
      revocation: { enabled: true, allowedPolicy: (_context, client, token) => token.clientId === client.clientId },
      clientIdMetadataDocument: {
        enabled: true,
        ack: 'draft-03',
        allowFetch: (context) => mayFetch(context!),
        cacheDuration: { min: 300, max: 86_400 },
      },
      resourceIndicators: {
        enabled: true,
        // Clients of the early MCP revisions name none.
        defaultResource: () => resources()[0],
        getResourceServerInfo(context, resource) {
          if (Array.isArray(context.oidc.params?.resource) || !resources().includes(resource))
            throw new errors.InvalidTarget(`resource must be one of: ${[...new Set(resources())].join(', ')}`);
          return { scope: SCOPE, accessTokenFormat: 'opaque' };
        },
      },
    },
  };
}
