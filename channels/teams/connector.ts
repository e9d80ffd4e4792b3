// The SDK's client for a chat's service URL, with its requests put through the egress guard.
import { Client, type CloudEnvironment } from '@microsoft/teams.api';
import { textOf, type Chat, type Egress } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import { MOST_REPLY_BYTES, TIMEOUT_MS, jsonIn, refusal, unreached } from './failures.ts';
import type { Token } from './token.ts';

export type Conversations = Client['conversations'];

/** It was taken from a verified activity. */
export const serviceUrlOf = ({ address }: Chat): string => address.serviceUrl as string;

export function connectorFor(cloud: CloudEnvironment, token: Token, egress: Egress): (chat: Chat) => Conversations {
  async function request(method: string, url: string, body: string): Promise<object> {
    const headers = { authorization: `Bearer ${await token.get()}`, 'content-type': 'application/json' };
    const response = await egress
      .fetch(url, { method, body, headers, redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) })
      .catch((error: unknown) => unreached(url, error));
    const reply = jsonIn(await textOf(response, MOST_REPLY_BYTES));
    if (response.status === 401) token.forget();
    if (!response.ok) throw refusal(response.status, response.headers.get('retry-after'), reply);
    return reply;
  }

  const clients = new LRUCache<string, Conversations>({
    max: 200,
    memoMethod: (serviceUrl) =>
      new Client(
        serviceUrl,
        {
          interceptors: [
            {
              request: ({ config }) =>
                Object.assign(config, {
                  adapter: async ({ method, url, data }: typeof config) => ({
                    data: await request(method!.toUpperCase(), url!, data as string),
                    status: 200,
                    headers: {},
                  }),
                }),
            },
          ],
        },
        undefined,
        cloud,
      ).conversations,
  });
  return (chat) => clients.memo(serviceUrlOf(chat));
}
