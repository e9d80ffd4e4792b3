// Talking to an organisation's identity provider: the code flow with PKCE, state and nonce.
import { Problem, textOf, type Egress, type JsonObject } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import * as openid from 'openid-client';

export interface Config {
  issuer: string;
  clientId: string;
  clientSecret?: string;
  scopes: string;
  groupsClaim: string;
  provision: boolean;
  domains?: string[];
}

export interface Checks {
  pkceCodeVerifier: string;
  expectedState: string;
  expectedNonce: string;
}

const MOST_BYTES = 1024 * 1024;

export function providersOn(
  egress: Egress,
  redirectUri: () => string,
): {
  begin(config: Config): Promise<{ url: string; checks: Checks }>;
  finish(config: Config, search: string, checks: Checks): Promise<JsonObject>;
} {
  const guardedFetch: openid.CustomFetch = async (url, init) => {
    const response = await egress.fetch(url, init as never);
    return new Response((await textOf(response, MOST_BYTES)) || null, {
      status: response.status,
      headers: [...response.headers],
    });
  };

  async function discover({ issuer, clientId, clientSecret }: Config): Promise<openid.Configuration> {
    // The config's schema allows plain HTTP for a provider on this machine alone.
    const execute = [openid.enableNonRepudiationChecks, ...(issuer.startsWith('http:') ? [openid.allowInsecureRequests] : [])];
    const authenticate: openid.ClientAuth = (server, ...rest) => {
      const method = server.token_endpoint_auth_methods_supported?.includes('client_secret_post')
        ? openid.ClientSecretPost
        : openid.ClientSecretBasic;
      return (clientSecret ? method(clientSecret) : openid.None())(server, ...rest);
    };
    const configuration = await openid.discovery(
      new URL(issuer.replace(/\/\.well-known\/.*$/, '')),
      clientId,
      undefined,
      authenticate,
      { execute, timeout: 15, [openid.customFetch]: guardedFetch },
    );
    if (configuration.serverMetadata().issuer.includes('{tenantid}'))
      throw new Error("The issuer must be one tenant's own, since any tenant could otherwise sign in.");
    return configuration;
  }

  const discovered = new LRUCache<string, openid.Configuration, Config>({
    max: 1000,
    ttl: 600_000,
    fetchMethod: (_key, _stale, { context }) => discover(context),
  });
  const configurationOf = (config: Config): Promise<openid.Configuration> =>
    discovered
      .forceFetch(JSON.stringify([config.issuer, config.clientId, config.clientSecret]), { context: config })
      .catch((error: Error) => {
        throw new Problem(
          502,
          'provider_unreachable',
          `The identity provider cannot be used: ${(error.cause instanceof Error ? error.cause : error).message}`,
        );
      });

  return {
    async begin(config) {
      const checks = {
        pkceCodeVerifier: openid.randomPKCECodeVerifier(),
        expectedState: openid.randomState(),
        expectedNonce: openid.randomNonce(),
      };
      const challenge = {
        code_challenge: await openid.calculatePKCECodeChallenge(checks.pkceCodeVerifier),
        code_challenge_method: 'S256',
      };
      const parameters = {
        redirect_uri: redirectUri(),
        scope: config.scopes,
        state: checks.expectedState,
        nonce: checks.expectedNonce,
        ...challenge,
      };
      return { url: openid.buildAuthorizationUrl(await configurationOf(config), parameters).href, checks };
    },

    /** Returns the ID token's claims. Some providers keep the address and the groups for their UserInfo endpoint. */
    async finish(config, search, checks) {
      const configuration = await configurationOf(config);
      try {
        const tokens = await openid.authorizationCodeGrant(configuration, new URL(redirectUri() + search), {
          ...checks,
          idTokenExpected: true,
        });
        const claims = tokens.claims()!;
        const needsMore =
          claims.email === undefined && claims.tid === undefined && configuration.serverMetadata().userinfo_endpoint;
        return { ...(needsMore ? await openid.fetchUserInfo(configuration, tokens.access_token, claims.sub) : {}), ...claims };
      } catch (error) {
        const { error: code, message } = error as { error?: string; message: string };
        throw new Problem(
          401,
          'provider_refused',
          `The identity provider did not sign you in (${(code ?? message).slice(0, 200)}).`,
        );
      }
    },
  };
}
