// The routes that need oidc-provider.
import type { IncomingMessage } from 'node:http';
import type { Points, RouteRequest } from 'ffai-agent/sdk';
import type { KoaContextWithOIDC } from 'oidc-provider';
import { REQUESTS, configurationOf } from './configuration.ts';
import { consentRoutes } from './consent.ts';
import { Provider } from './library.ts';
import { MOST_TRIES, SCOPE, type Used } from './terms.ts';

export type Server = Record<'serve' | 'authorize' | 'register' | 'request' | 'answer', Points['routes']['handler']>;

/** The rest belong to OpenID Connect and other extensions. Whatever scope is asked for, there is only one to give. */
const PARAMETERS = ['client_id', 'redirect_uri', 'response_type', 'state', 'code_challenge', 'code_challenge_method', 'resource'];
const LOOPBACK = /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/;

export function createServer(used: Used): Server {
  const { identity, http, log } = used;
  const requests = new WeakMap<IncomingMessage, RouteRequest>();
  const counted = <T>({ address }: RouteRequest, what: keyof typeof MOST_TRIES, work: () => Promise<T>): Promise<T> =>
    identity.attempt(address, work, { countsAlwaysAs: what, most: MOST_TRIES[what] });
  const mayFetch = ({ req }: KoaContextWithOIDC): Promise<boolean> =>
    counted(requests.get(req)!, 'document', async () => true).catch(() => false);

  const provider = new Provider(http.url, configurationOf(used, mayFetch));
  // The library has no setting for the shape of its tokens.
  for (const { prototype } of [provider.AccessToken, provider.RefreshToken, provider.AuthorizationCode])
    Object.assign(prototype, { format: 'opaque', generateTokenId: () => identity.tokens.make() });

  // Its addresses and cookies follow the public address, whatever a request or a proxy says.
  const { protocol, host } = new URL(http.url);
  Object.defineProperties(provider.request, { protocol: { value: protocol.slice(0, -1) }, host: { value: host } });

  provider.on('server_error', (_context, err) => log.error({ err }, 'An OAuth request failed.'));
  // Anyone can register an address, so an error that nobody has seen must not send the browser off this computer.
  provider.on('authorization.error', ({ oidc }, error) => {
    if (oidc.route === 'authorization' && !LOOPBACK.test(String(oidc.params?.redirect_uri))) error.allow_redirect = false;
  });
  provider.use(async (context, next) => {
    await next();
    const { location } = context.response.headers;
    if (String(location).startsWith(REQUESTS))
      context.redirect(`${http.url}/#/connect/${String(location).slice(REQUESTS.length)}`);
  });

  const handle = provider.callback();
  const serve = async (request: RouteRequest): Promise<void> => {
    requests.set(request.raw, request);
    await handle(request.raw, request.response);
  };

  return {
    serve,
    register: (request) => counted(request, 'registration', () => serve(request)),
    authorize(request) {
      const { pathname, searchParams } = new URL(request.raw.url!, http.url);
      const query = new URLSearchParams([...[...searchParams].filter(([name]) => PARAMETERS.includes(name)), ['scope', SCOPE]]);
      request.raw.url = `${pathname}?${query.toString()}`;
      return counted(request, 'authorization', () => serve(request));
    },
    ...consentRoutes(used, provider),
  };
}
