import { parse, serialize } from 'cookie';
import { Problem, definePlugin, isProblem, isUuid, notFound, resolveConfig, seal, unseal } from 'ffai-agent/sdk';
import type { Caller, Org, RouteRequest } from 'ffai-agent/sdk';
import { Identities } from './entities.ts';
import { memberFor, personIn } from './people.ts';
import { providersOn, type Checks, type Config } from './provider.ts';

const CALLBACK = '/api/sign-in/oidc-callback';
const COOKIE = 'ffai_oidc';
const MINUTES = 10;

/** What the browser carries, sealed, between leaving for the provider and coming back to any replica. */
interface Pending {
  org: string;
  linking?: string;
  checks: Checks;
  until: number;
}

export default definePlugin<
  | 'database'
  | 'snapshots'
  | 'directory'
  | 'identity'
  | 'orgs'
  | 'callers'
  | 'secrets'
  | 'settings'
  | 'egress'
  | 'http'
  | 'keys'
  | 'audit'
>((used) => {
  const { database, snapshots, identity, orgs, callers, secrets, settings, egress, http, keys, audit } = used;
  const providers = providersOn(egress, () => http.url + CALLBACK);
  const cookie = (value: string, maxAge: number): string =>
    serialize(COOKIE, value, { httpOnly: true, sameSite: 'lax', path: CALLBACK, secure: http.url.startsWith('https:'), maxAge });
  const signInUrl = ({ id }: Org): string => `${http.url}/api/sign-in/oidc/${id}`;
  const redirect = ({ response }: RouteRequest, location: string): void => void response.writeHead(303, { location }).end();

  async function configOf(org: Org | undefined): Promise<Config> {
    if (!org || !settings.plugin.isOn({ org }))
      throw new Problem(404, 'no_provider', 'That organisation has no identity provider.');
    // The other fields end up in an address that anyone can ask for, so no reference in them is resolved.
    const { clientSecret, ...shown } = settings.plugin.configFor(org);
    return { ...shown, ...resolveConfig<object>({ clientSecret }, await secrets.of(org.id)) } as unknown as Config;
  }

  async function begin(request: RouteRequest, org: Org | undefined, linking?: string): Promise<void> {
    const { url, checks } = await providers.begin(await configOf(org));
    const pending: Pending = { org: org!.id, linking, checks, until: Date.now() + MINUTES * 60_000 };
    // During a rotation, under the key that every replica holds.
    const rootKey = keys.previousId ?? keys.id;
    request.response.setHeader(
      'set-cookie',
      cookie(`${rootKey}.${seal(keys.derive('pending', rootKey), COOKIE, Buffer.from(JSON.stringify(pending)))}`, MINUTES * 60),
    );
    redirect(request, url);
  }

  function pendingIn({ raw }: RouteRequest): Pending {
    try {
      const [rootKey, sealed] = parse(raw.headers.cookie ?? '')[COOKIE]!.split('.');
      const pending = JSON.parse(unseal(keys.derive('pending', rootKey), COOKIE, sealed!).toString()) as Pending;
      if (pending.until > Date.now()) return pending;
    } catch {
      // Missing or not ours, which the member is told as if it had expired.
    }
    throw new Problem(401, 'sign_in_expired', 'The sign-in took too long, or began in another browser. Start again.');
  }

  async function finish(request: RouteRequest): Promise<void> {
    const { org, linking, checks } = pendingIn(request);
    request.response.setHeader('set-cookie', cookie('', 0));
    const config = await configOf(await orgs.get(org));
    const person = await providers.finish(config, new URL(request.raw.url!, http.url).search, checks);
    try {
      const rights = await callers.rights({ org, member: await memberFor(used, org, personIn(person, config), config, linking) });
      if (!rights) throw new Problem(403, 'suspended', 'Your membership has been suspended. Ask an admin.');
      await identity.signIn(rights, 'oidc', request.response);
    } catch (error) {
      if (isProblem(error))
        await audit.append({
          org,
          actor: 'system',
          type: 'sign_in.refused',
          payload: { by: 'oidc', code: error.code, issuer: person.iss, subject: person.sub },
        });
      throw error;
    }
    redirect(request, `${http.url}/`);
  }

  /** A person in a browser is sent to the page, which says what went wrong. */
  const forPeople =
    (handler: (request: RouteRequest) => Promise<void>) =>
    (request: RouteRequest): Promise<void> =>
      handler(request).catch((error: unknown) => {
        if (!isProblem(error) || !request.raw.headers.accept?.includes('text/html')) throw error;
        redirect(request, `${http.url}/#problem=${error.code}`);
      });

  async function organisationsOf({ member }: Caller): Promise<{ id: string; name: string; url: string }[]> {
    const sql = 'select distinct b.org, b.member from identities a join identities b using (issuer, subject) where a.member = $1';
    const found = await Promise.all(
      (await database.unscoped().query<Caller>(sql, [member])).map(async (other) => callers.rights(other)),
    );
    return found.flatMap((rights) =>
      rights && settings.plugin.isOn({ org: rights.org })
        ? [{ id: rights.org.id, name: rights.org.name, url: signInUrl(rights.org) }]
        : [],
    );
  }

  return {
    memberships: { sameAccount: organisationsOf },
    routes: {
      begin: forPeople(async (request) => begin(request, await orgs.get(request.params.organisation!))),
      finish: forPeople((request) => identity.attempt(request.address, () => finish(request))),

      async link(request) {
        if (request.principal?.kind !== 'member' || request.principal.by !== 'cookie')
          throw new Problem(403, 'forbidden', 'Open this address in a browser that is signed in.');
        await begin(request, request.org, request.caller.member);
      },

      async check({ org }) {
        await providers.begin(await configOf(org));
        return { signInUrl: signInUrl(org), redirectUri: http.url + CALLBACK };
      },

      unlink: ({ org: { id: org }, params: { id: member = '' }, actor }) =>
        snapshots.change(org, database.scoped(org), async (store) => {
          if (!isUuid(member) || (await store.table(Identities).delete({ member })) === 0)
            throw notFound('link to an identity provider');
          await audit.append({ org, actor, type: 'identity.unlinked', payload: { member } }, store);
        }),

      memberships: async ({ caller }) => ({
        organisations: (await organisationsOf(caller)).map(({ url, ...org }) => ({ ...org, signInUrl: url })),
      }),
    },
  };
});
