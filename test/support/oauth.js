// An OAuth client, and resources for it to call.
import { createHash, randomBytes } from 'node:crypto';

const resource = (path) => ({ method: 'GET', path, summary: 'For tests.', oauth: true });
const whoAsks = ({ principal: { by, client, scopes, member } }) => ({ by, client, scopes, member: member.id });

export const PROBE = {
  manifest: { id: 'probe', contributes: { routes: { who: resource('/probe'), thing: resource('/api/things/{id}') } } },
  factory: () => ({ routes: { who: whoAsks, thing: whoAsks } }),
};

export const REDIRECT = 'http://127.0.0.1:1/callback';

const replyOf = async (response) => ({ status: response.status, ...JSON.parse((await response.text()) || '{}') });

export const register = (url, metadata) =>
  fetch(`${url}/oauth/register`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ client_name: 'Test app', redirect_uris: [REDIRECT], ...metadata }),
  }).then(replyOf);

export function appAt(url, client_id) {
  const code_verifier = randomBytes(32).toString('base64url');
  const form = (fields) =>
    new URLSearchParams(Object.entries({ client_id, ...fields }).filter(([, value]) => value !== undefined));
  const post = (address, fields) => fetch(address, { method: 'POST', body: form(fields) }).then(replyOf);
  return {
    id: client_id,
    address: (more) =>
      `${url}/oauth/authorize?${form({
        response_type: 'code',
        redirect_uri: REDIRECT,
        state: 'the state',
        code_challenge: createHash('sha256').update(code_verifier).digest('base64url'),
        code_challenge_method: 'S256',
        resource: `${url}/probe`,
        ...more,
      })}`,
    exchange: (code, more, at = url) =>
      post(`${at}/oauth/token`, { grant_type: 'authorization_code', code, code_verifier, ...more }),
    refresh: ({ refresh_token }, more, at = url) =>
      post(`${at}/oauth/token`, { grant_type: 'refresh_token', refresh_token, ...more }),
    revoke: (token) => post(`${url}/oauth/revoke`, { token }),
  };
}

/** What the MCP SDKs ask of the program that uses them. */
export function sdkProvider(redirectUrl, more) {
  const kept = {};
  return {
    kept,
    redirectUrl,
    clientMetadata: {
      client_name: 'Desk assistant',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'client_secret_post',
    },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    redirectToAuthorization: (address) => void (kept.address = address.href),
    invalidateCredentials: () => void delete kept.tokens,
    ...more,
  };
}
