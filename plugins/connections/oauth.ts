// The requests to an OAuth server: the code flow with PKCE, refreshing, and Entra ID's on-behalf-of exchange.
import { Problem, textOf, type ConnectionSpec, type Egress } from 'ffai-agent/sdk';
import * as openid from 'openid-client';
import type { Connection } from './catalog.ts';
import { tokensOf, type Flow, type Pending, type Tokens } from './flow.ts';

export class OAuth implements Flow {
  readonly #spec: ConnectionSpec;
  readonly #configuration: openid.Configuration;

  /** The token endpoint is given the client's secret, so the plugin must be granted its host like any other. */
  constructor(egress: Egress, { plugin }: Connection, spec: ConnectionSpec) {
    const { authorizationUrl, tokenUrl, clientId, secret } = spec;
    if (!authorizationUrl || !tokenUrl || !clientId)
      throw new Problem(409, 'not_set_up', `The connection "${spec.title}" needs authorizationUrl, tokenUrl and clientId.`);
    const { host, origin } = new URL(tokenUrl);
    if (!plugin.isGranted(`fetch:${host}`))
      throw new Problem(409, 'not_set_up', `The plugin ${plugin.id} is not granted "fetch:${host}", where its tokens come from.`);
    const isPrivate = plugin.isGranted(`private:${host}`);
    this.#spec = spec;
    this.#configuration = new openid.Configuration(
      { issuer: origin, authorization_endpoint: authorizationUrl, token_endpoint: tokenUrl },
      clientId,
      secret,
    );
    if (isPrivate) openid.allowInsecureRequests(this.#configuration);
    this.#configuration.timeout = 15;
    this.#configuration[openid.customFetch] = async (url, init) => {
      const response = await (isPrivate ? egress.fetchAnywhere(url, init as never) : egress.fetch(url, init as never));
      // Only access is wanted, not who the member is, so an ID token is dropped unread.
      const body = (await textOf(response, 1024 * 1024)).replace(/"id_token"(\s*:)/, '"unused_token"$1');
      return new Response(body, { status: response.status, headers: [...response.headers] });
    };
  }

  async begin(redirectUri: string): Promise<Pending & { url: string }> {
    const { kind, scopes = [], clientId } = this.#spec;
    const [verifier, state] = [openid.randomPKCECodeVerifier(), openid.randomState()];
    // On behalf of: the member signs in to this application, and that token is then exchanged for one to the other API.
    const scope = kind === 'entra' ? `${clientId}/.default` : scopes.join(' ');
    const parameters = {
      redirect_uri: redirectUri,
      ...(scope && { scope }),
      state,
      code_challenge: await openid.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    };
    return { url: openid.buildAuthorizationUrl(this.#configuration, parameters).href, verifier, state };
  }

  async finish(callback: URL, { verifier, state }: Pending): Promise<Tokens> {
    // The state belongs to one connection's own flow, and a manifest does not name the issuer to compare this with.
    callback.searchParams.delete('iss');
    const first = await openid.authorizationCodeGrant(this.#configuration, callback, {
      pkceCodeVerifier: verifier,
      expectedState: state,
    });
    if (this.#spec.kind !== 'entra') return tokensOf(first);
    const exchange = {
      assertion: first.access_token,
      requested_token_use: 'on_behalf_of',
      scope: [...(this.#spec.scopes ?? []), 'offline_access'].join(' '),
    };
    return tokensOf(
      await openid.genericGrantRequest(this.#configuration, 'urn:ietf:params:oauth:grant-type:jwt-bearer', exchange),
    );
  }

  async refresh({ refresh: token }: Tokens): Promise<Tokens> {
    const tokens = tokensOf(await openid.refreshTokenGrant(this.#configuration, token!));
    return { ...tokens, refresh: tokens.refresh ?? token };
  }
}
