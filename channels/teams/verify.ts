// Whether Microsoft sent an activity to this bot. The SDK checks the signature, issuer, audience, expiry and service URL.
import type { CloudEnvironment } from '@microsoft/teams.api';
import { App, type HttpRouteHandler } from '@microsoft/teams.apps';
import { textOf, type JsonObject, type Services } from 'ffai-agent/sdk';
import type { Bot } from './bot.ts';
import { MOST_REPLY_BYTES, TIMEOUT_MS, jsonIn } from './failures.ts';
import type { Token } from './token.ts';

type Used = Pick<Services, 'egress' | 'log'>;
type Logger = NonNullable<NonNullable<ConstructorParameters<typeof App>[0]>['logger']>;

export type Verify = (authorization: string, activity: JsonObject) => Promise<boolean>;

const [KEYS_LAST_MS, KEYS_AT_MOST_EVERY_MS] = [3_600_000, 10_000];

/** The SDK would log a line for each stranger's request. */
const quiet = (): void => undefined;
const SILENT: Logger = { error: quiet, warn: quiet, info: quiet, debug: quiet, trace: quiet, log: quiet, child: () => SILENT };

/** The SDK would ask Microsoft about every key that a stranger names, and take one that Microsoft keeps for other channels. */
function keysAt(url: string, { egress, log }: Used): (id: unknown) => Promise<boolean> {
  let [known, askedAt, asked] = [new Set<unknown>(), -Infinity, Promise.resolve()];

  async function ask(): Promise<void> {
    const response = await egress.fetchAnywhere(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    const keys = jsonIn(await textOf(response, MOST_REPLY_BYTES)).keys as { kid: string; endorsements?: string[] }[] | undefined;
    if (!keys) throw new Error(`The key service answered ${response.status}, with no keys.`);
    known = new Set(
      keys.filter(({ endorsements }) => !endorsements?.length || endorsements.includes('msteams')).map(({ kid }) => kid),
    );
  }

  return async (id) => {
    if (Date.now() - askedAt > (known.has(id) ? KEYS_LAST_MS : KEYS_AT_MOST_EVERY_MS)) {
      askedAt = Date.now();
      asked = ask().catch((err: unknown) => log.warn({ err }, "Microsoft's signing keys could not be read."));
    }
    if (!known.has(id)) await asked;
    return known.has(id);
  };
}

export async function verifierFor(bot: Bot, cloud: CloudEnvironment, token: Token, used: Used): Promise<Verify> {
  let handle: HttpRouteHandler;
  const app = new App({
    clientId: bot.id,
    token: token.get,
    cloud,
    logger: SILENT,
    // Left out, this would be read from the environment.
    dangerouslyAllowUnauthenticatedRequests: false,
    httpServerAdapter: { registerRoute: (_method, _path, handler) => void (handle = handler) },
  });
  // The SDK's own routing builds several HTTP clients for each activity, and answers only when the work is done.
  app.server.onRequest = () => Promise.resolve({ status: 200 });
  await app.initialize();
  const isKnown = keysAt(cloud.openIdMetadataUrl.replace(/openidconfiguration$/, 'keys'), used);

  return async (authorization, body) => {
    const { kid } = jsonIn(Buffer.from(/^Bearer ([\w-]*)/.exec(authorization)?.[1] ?? '', 'base64url').toString());
    // Without a service URL in the activity, the SDK compares none.
    if (!kid || !body.serviceUrl || !(await isKnown(kid))) return false;
    return (await handle({ body, headers: { authorization } })).status === 200;
  };
}
