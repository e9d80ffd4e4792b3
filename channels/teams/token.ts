// The bot's own token, by the client credentials grant.
import type { CloudEnvironment } from '@microsoft/teams.api';
import { textOf, type Egress } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import type { Bot } from './bot.ts';
import { MOST_REPLY_BYTES, TIMEOUT_MS, jsonIn, unreached } from './failures.ts';

export interface Token {
  get(this: void): Promise<string>;
  forget(): void;
}

export function tokenFor({ id, secret, tenant }: Bot, cloud: CloudEnvironment, egress: Egress): Token {
  const cache = new LRUCache<string, string>({
    max: 1,
    // A request that is under way when the token is forgotten still answers those who wait for it.
    ignoreFetchAbort: true,
    async fetchMethod(_key, _stale, { options }) {
      const url = `${cloud.loginEndpoint}/${encodeURIComponent(tenant ?? cloud.loginTenant)}/oauth2/v2.0/token`;
      const response = await egress
        .fetchAnywhere(url, {
          method: 'POST',
          body: new URLSearchParams({
            grant_type: 'client_credentials',
            client_id: id,
            client_secret: secret,
            scope: cloud.botScope,
          }),
          redirect: 'manual',
          signal: AbortSignal.timeout(TIMEOUT_MS),
        })
        .catch((error: unknown) => unreached(url, error));
      const {
        access_token: token,
        expires_in: seconds,
        error_description: reason,
      } = jsonIn(await textOf(response, MOST_REPLY_BYTES));
      if (typeof token !== 'string') {
        const code = /AADSTS\d+/.exec(String(reason))?.[0];
        throw new Error(`Microsoft gave the bot no token: ${code ?? `status ${response.status}`}.`);
      }
      options.ttl = Math.ceil((Number(seconds) || 600) * 800);
      return token;
    },
  });
  return { get: () => cache.forceFetch('token'), forget: () => void cache.delete('token') };
}
