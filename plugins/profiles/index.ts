import { definePlugin, isProblem, notFound, pageByName, type MemberPrincipal, type Profiles } from 'ffai-agent/sdk';
import { Catalog, type Profile, type Used } from './catalog.ts';
import { Discovery } from './discovery.ts';
import { editingRoutes } from './editing.ts';
import { isEmbedding } from './families.ts';
import { shelvesOf } from './shelves.ts';

const TEST_MS = 30_000;

export default definePlugin<keyof Used>((used) => {
  const [catalog, discovery] = [new Catalog(used), new Discovery(used)];
  const shelfFor = shelvesOf(used, catalog);

  function modelsIn({ name, models = {}, found, onlyListed, ofOperator }: Profile): string[] {
    const usual = used.settings.env.FFAI_MODEL;
    const others = [
      ...(ofOperator && usual?.startsWith(`${name}/`) ? [usual.slice(name.length + 1)] : []),
      ...found.map(({ model }) => model),
    ];
    return [...new Set([...Object.keys(models), ...(onlyListed ? [] : others)])];
  }

  const list: Profiles['list'] = async (rights, folder) => {
    const usable = async (): Promise<Profile[]> => {
      const { stock, whyNot } = await shelfFor(rights, folder);
      return [...stock.profiles.values()].filter((profile) => !whyNot(profile));
    };
    // A stored list is served at once, and renewed behind the reply.
    const asking = (await usable()).map((profile) => ({ profile, done: discovery.refresh(rights.org.id, profile) }));
    await Promise.all(asking.filter(({ profile }) => profile.found.length === 0 && !profile.onlyListed).map(({ done }) => done));
    const shelf = await shelfFor(rights, folder);
    return (await usable()).flatMap((profile) =>
      modelsIn(profile).flatMap((model) => {
        const found = shelf.find(`${profile.name}/${model}`);
        return isProblem(found)
          ? []
          : { ...found, profile: profile.name, region: profile.region, isEmbedding: isEmbedding(model) };
      }),
    );
  };

  return {
    services: { profiles: { shelf: shelfFor, list } },
    routes: {
      ...editingRoutes(used, catalog, shelfFor),

      async models({ principal, query, page }) {
        const rights = principal as MemberPrincipal;
        const folder = query.folder && (await used.folders.get(rights, query.folder)).id;
        const { items, nextCursor } = pageByName(await list(rights, folder), page, ({ name }) => name);
        return {
          nextCursor,
          items: items.map(({ name, profile, region, window, maxOutput, can, isEmbedding }) => ({
            name,
            profile,
            region,
            window,
            maxOutput,
            can,
            isEmbedding,
          })),
        };
      },

      async test(request) {
        const { org, caller, params } = request;
        const shelf = await shelfFor({ org });
        const profile = shelf.stock.profiles.get(params.name!);
        if (!profile) throw notFound('profile');
        const given = await request.body<{ model?: string }>();
        const refusal = shelf.whyNot(profile);
        if (refusal) return { ok: false, models: [], error: { code: refusal.code, message: refusal.message } };

        const discoveryError = await discovery.refresh(org.id, profile, true);
        const models = modelsIn((await catalog.of(org.id)).profiles.get(profile.name) ?? profile);
        const chosen = given.model ?? models.find((model) => !isEmbedding(model)) ?? models[0];
        if (!chosen)
          return {
            ok: false,
            models,
            error: { code: 'no_model', message: discoveryError ?? 'The endpoint lists no model. Name one to try.' },
          };
        const terms = { purpose: 'test', model: `${profile.name}/${chosen}`, patience: 'once', timeoutMs: TEST_MS } as const;
        const startedAt = Date.now();
        const error = await (
          isEmbedding(chosen)
            ? used.models.embed(caller, { ...terms, texts: ['A test.'] })
            : used.models.complete(caller, { ...terms, system: 'This is a connection test.', prompt: 'Reply with one word.' })
        ).then(
          () => undefined,
          (thrown: unknown) => {
            if (isProblem(thrown)) return { code: thrown.code, message: thrown.message };
            throw thrown;
          },
        );
        return { ok: !error, model: terms.model, ms: Date.now() - startedAt, models, error, discoveryError };
      },
    },
  };
});
