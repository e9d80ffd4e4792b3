// The routes by which admins define profiles and say where data may go.
import { Problem, notFound, pageByName, type Allowance, type Handlers, type RouteRequest } from 'ffai-agent/sdk';
import { INSTALLATION, isAddress, secretOf, specOf, type Catalog, type Profile, type Used } from './catalog.ts';
import { Limits, ProfileRows, isSameEndpoint, type Definition } from './entities.ts';
import type { FullShelf, shelvesOf } from './shelves.ts';

const MOST_PROFILES = 100;

type Given = Definition & { apiKey?: string | null; trusted?: boolean };

const invalid = (message: string): Problem => new Problem(400, 'invalid_profile', message);

/** The operator's addresses are not an organisation's to see. */
function shown(shelf: FullShelf, profile: Profile): object {
  const { name, provider, preset, baseUrl, hasKey, region, ofOperator, models, onlyListed, needsClearance } = profile;
  const unavailable = shelf.whyNot(profile)?.message;
  return {
    name,
    provider,
    preset,
    baseUrl: ofOperator ? undefined : baseUrl,
    hasKey,
    region,
    ofOperator,
    models,
    onlyListed,
    trusted: profile.trustedOrigin ? true : undefined,
    needsClearance: needsClearance || undefined,
    unavailable,
  };
}

export function editingRoutes(used: Used, catalog: Catalog, shelfFor: ReturnType<typeof shelvesOf>): Handlers['routes'] {
  const { contributions, database, snapshots, vault, audit, settings, log } = used;

  function originOf({ provider, preset, baseUrl }: Definition): string | undefined {
    const entry = contributions.list('providers').find(({ name }) => name === provider);
    const address = baseUrl ?? (entry && specOf(entry, preset)?.baseUrl);
    return address && new URL(address).origin;
  }

  /** Returns whether the profile has a key afterwards. A stored key is never sent to a new host. */
  function check(
    name: string,
    { provider, preset, baseUrl, region, apiKey }: Given,
    before: Profile | undefined,
    stored: Definition = {},
  ): boolean | undefined {
    if (provider === undefined) {
      if (!before?.ofOperator || before.flaw) throw invalid('/provider is required.');
      if ((preset ?? baseUrl ?? region ?? apiKey) !== undefined)
        throw invalid(`The profile ${name} is the operator's. Change only its models, or name a provider to replace it.`);
      return undefined;
    }
    const entries = contributions.list('providers').filter(({ spec }) => spec.endpoint);
    const entry = entries.find((candidate) => candidate.name === provider);
    if (!entry) throw invalid(`/provider must be one of: ${entries.map((other) => other.name).join(', ')}.`);
    const spec = specOf(entry, preset);
    if (!spec) throw invalid(`/preset must be left out, or be one of: ${Object.keys(entry.spec.presets ?? {}).join(', ')}.`);
    const address = baseUrl ?? spec.baseUrl ?? '';
    if (!isAddress(address)) throw invalid('/baseUrl must be an address such as https://host/v1.');
    const { origin, username, password } = new URL(address);
    if (username || password) throw invalid('/baseUrl must hold no name or password. Give the key as /apiKey.');
    const keepsKey = apiKey === undefined && stored.hasKey === true;
    if (keepsKey && originOf(stored) !== origin)
      throw invalid('The address has changed, so give /apiKey again, or null for none.');
    if (spec.needsKey && !keepsKey && !apiKey) throw invalid(`/apiKey is required for ${spec.title ?? provider}.`);
    return keepsKey || !!apiKey;
  }

  /** Trust lasts through an edit that leaves the origin as it is. */
  function trustedOriginOf(given: Given, stored: Definition | undefined, isOperator: boolean): string | undefined {
    const origin = originOf(given);
    const wasTrusted = origin !== undefined && stored?.trustedOrigin === origin;
    if (given.trusted && !wasTrusted && !isOperator)
      throw new Problem(403, 'forbidden', 'Only the operator can trust an address. Leave /trusted out.');
    return (given.trusted ?? wasTrusted) ? origin : undefined;
  }

  async function put(request: RouteRequest): Promise<object> {
    const {
      actor,
      params: { name = '' },
      org: { id: org },
    } = request;
    const body = await request.body<Given>();
    if (!/^[a-z][a-z0-9_-]{0,39}$/.test(name))
      throw invalid("A profile's name is up to 40 lower-case letters, digits, hyphens and underscores, from a letter on.");
    const { apiKey, trusted, ...given } = { ...body, baseUrl: body.baseUrl?.trim(), apiKey: body.apiKey && body.apiKey.trim() };
    if (apiKey && /[^ -~]/.test(apiKey))
      throw invalid('/apiKey holds a line break or another character that no key has. Copy it again.');
    const before = (await catalog.of(org)).profiles.get(name);
    await snapshots.change(org, database.scoped(org), async (store) => {
      const table = store.table(ProfileRows);
      const stored = await table.findOne({ name });
      // Against the row itself, since another change may have come after the snapshot.
      const hasKey = check(name, { ...given, apiKey }, before, stored?.definition);
      const trustedOrigin = trustedOriginOf({ ...given, trusted }, stored?.definition, actor === 'operator');
      const definition = { ...given, hasKey, trustedOrigin };
      await table.upsert({
        org,
        name,
        definition,
        found: stored && isSameEndpoint(stored.definition, given) ? stored.found : [],
      });
      if ((await table.count({})) > MOST_PROFILES)
        throw new Problem(409, 'too_many_profiles', `There can be at most ${MOST_PROFILES} profiles. Delete one first.`);
      if (apiKey) await vault.put(org, secretOf(name), apiKey, actor, store);
      else if (!definition.hasKey) await vault.remove(org, secretOf(name), actor, store);
      await audit.append({ org, actor, type: 'profile.saved', payload: { name, ...definition } }, store);
    });
    const shelf = await shelfFor({ org: request.org });
    return shown(shelf, shelf.stock.profiles.get(name)!);
  }

  return {
    put,

    providers({ page }) {
      const items = contributions.list('providers').flatMap((entry) =>
        [undefined, ...Object.keys(entry.spec.presets ?? {})].flatMap((preset) => {
          const spec = specOf(entry, preset);
          return spec ? { id: preset ? `${entry.name}:${preset}` : entry.name, provider: entry.name, preset, ...spec } : [];
        }),
      );
      return pageByName(items, page, ({ id }) => id);
    },

    async list({ org, page }) {
      const shelf = await shelfFor({ org });
      const profiles = [...shelf.stock.profiles.values()].filter(({ ofOperator, flaw }) => !(ofOperator && flaw));
      const { items, nextCursor } = pageByName(profiles, page, ({ name }) => name);
      return { items: items.map((profile) => shown(shelf, profile)), nextCursor };
    },

    remove: ({ org: { id: org }, params: { name = '' }, actor }) =>
      snapshots.change(org, database.scoped(org), async (store) => {
        if ((await store.table(ProfileRows).delete({ name })) === 0) throw notFound('profile');
        await vault.remove(org, secretOf(name), actor, store);
        await audit.append({ org, actor, type: 'profile.deleted', payload: { name } }, store);
      }),

    getLimits: async ({ org }) => (await catalog.of(org.id)).allow,

    async putLimits({ org: { id: org }, actor, body }) {
      const allow = await body<Allowance>();
      await snapshots.change(org, database.scoped(org), async (store) => {
        await store.table(Limits).upsert({ org, allow });
        await audit.append({ org, actor, type: 'model-limits.set', payload: { ...allow } }, store);
      });
      return allow;
    },

    getClearance: async () => ({ cleared: await catalog.isCleared() }),

    async putClearance({ body }) {
      const { cleared } = await body<{ cleared: boolean }>();
      if (!cleared && settings.env.FFAI_LLM_EGRESS_COMPLIANCE_CLEARED === 'true')
        throw new Problem(409, 'set_in_environment', 'FFAI_LLM_EGRESS_COMPLIANCE_CLEARED is true. Unset it first.');
      await snapshots.change(INSTALLATION, database.unscoped(), (store) =>
        store.query('insert into model_clearances (cleared) values ($1)', [cleared]),
      );
      log.info({ cleared }, 'The operator has set whether data may go to OpenAI, Anthropic and Gemini.');
      return { cleared };
    },
  };
}
