// What an admin sends, as the definition to store.
import { Problem, SECRET_REFERENCE, holds, type RouteRequest } from 'ffai-agent/sdk';
import type { Definition } from './entities.ts';
import { shownUrl } from './servers.ts';

type Sent = Omit<Definition, 'auth'> & {
  auth?: Omit<NonNullable<Definition['auth']>, 'kind'> & { kind: 'none' | 'secret' | 'oauth' };
};

export const secretNameOf = (server: string): string => `mcp.${server}`;

const invalid = (message: string): Problem => new Problem(400, 'invalid_server', message);

function urlOf(sent: string, before: string | undefined): string {
  if (before !== undefined && sent === shownUrl(before)) return before;
  const url = URL.parse(sent);
  if (!url || !/^(http|ws)s?:$/.test(url.protocol))
    throw invalid('The address must start with https://, http://, wss:// or ws://.');
  if (url.username || url.password) throw invalid('Give the credential under "auth", and not in the address.');
  if (sent.endsWith('?…')) throw invalid('Give the whole address. Its query is never shown.');
  url.hash = '';
  return url.href;
}

/** `fresh` is a secret that was sent as a value, and that the definition refers to. */
export async function definitionOf(
  request: RouteRequest,
  before: Definition | undefined,
): Promise<{ definition: Definition; fresh?: string }> {
  const [{ auth, ...sent }, { name = '' }, { principal }] = [await request.body<Sent>(), request.params, request];
  if (!/^[a-z\d]+([_-][a-z\d]+)*$/i.test(name) || name.length > 32)
    throw invalid("A server's name is up to 32 letters and digits, with single hyphens or underscores between them.");
  if ((sent.command ?? before?.command) !== undefined && principal?.kind !== 'operator')
    throw new Problem(403, 'forbidden', 'Only the operator can define a server that runs as a program.');
  if ((sent.url === undefined) === (sent.command === undefined)) throw invalid('A server has either "url" or "command".');
  if (sent.url === undefined ? (auth && auth.kind !== 'none') || sent.transport : (sent.args ?? sent.env))
    throw invalid('"auth" and "transport" go with "url", and "args" and "env" with "command".');
  const url = sent.url === undefined ? undefined : urlOf(sent.url, before?.url);
  if (sent.transport && (sent.transport === 'websocket') !== url!.startsWith('ws'))
    throw invalid('The transport "websocket" goes with an address that starts with wss:// or ws://, and no other does.');
  if (!auth || auth.kind === 'none') return { definition: { ...sent, url } };

  // A stored secret stays only with the address that it was given for.
  const kept =
    before?.url === url && before?.auth?.kind === auth.kind && before.auth.clientId === auth.clientId
      ? before.auth.secret
      : undefined;
  const { secret = kept } = auth;
  if (auth.kind === 'secret' && secret === undefined)
    throw invalid('Give the secret. A stored one is not sent to a new address.');
  if (auth.kind === 'oauth' && (auth.header ?? auth.prefix) !== undefined)
    throw invalid('"header" and "prefix" are for a secret.');
  if (auth.kind === 'oauth' && secret !== undefined && !auth.clientId) throw invalid('A client secret needs its "clientId".');
  const isReference = secret?.startsWith(SECRET_REFERENCE);
  if (isReference && secret !== kept && principal?.kind === 'member' && !holds(principal.member, 'secrets.manage'))
    throw new Problem(403, 'forbidden', "Sending one of the vault's secrets to a server needs the permission secrets.manage.");
  const fresh = isReference ? undefined : secret;
  const stored = fresh === undefined ? secret : SECRET_REFERENCE + secretNameOf(name);
  return { definition: { ...sent, url, auth: { ...auth, kind: auth.kind, secret: stored } }, fresh };
}
