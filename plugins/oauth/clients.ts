// Anyone can describe a client, by registering or in a metadata document. Only its name and redirect addresses are believed.
import type { ClientMetadata } from 'oidc-provider';
import { errors } from './library.ts';
import { GRANT_TYPES } from './terms.ts';

const MOST = { redirects: 10, redirectLength: 500, nameLength: 80 };
const KEPT = new Set(['client_id', 'client_id_issued_at', 'redirect_uris']);

/** One line, without the characters that hide or reorder text. */
function plainName(name: unknown): string {
  const line = typeof name === 'string' ? name.replace(/[\s\p{Cc}]+/gu, ' ').replace(/\p{C}/gu, '') : '';
  return [...line.trim()].slice(0, MOST.nameLength).join('') || 'Unnamed app';
}

/** Every client becomes public and native, which allows https, loopback on any port, and an app's own scheme. */
export function narrow(client: ClientMetadata): void {
  const { redirect_uris: uris, client_name: name, token_endpoint_auth_method: method } = client;
  if (Array.isArray(uris) && (uris.length > MOST.redirects || uris.some((uri) => String(uri).length > MOST.redirectLength)))
    throw new errors.InvalidClientMetadata(
      `redirect_uris takes at most ${MOST.redirects} addresses of ${MOST.redirectLength} characters`,
    );
  // A document is not told that its method was replaced, so one that needs its key checked is refused.
  if (method === 'private_key_jwt' && ![client.token_endpoint_auth_methods_supported].flat().includes('none'))
    throw new errors.InvalidClientMetadata('token_endpoint_auth_method must be none');
  for (const field of Object.keys(client)) if (!KEPT.has(field)) delete client[field];
  Object.assign(client, { client_name: plainName(name), application_type: 'native', grant_types: [...GRANT_TYPES] });
}
