// The one place that decides whether data may go to a model.
import { Problem, memoise, andThen } from 'ffai-agent/sdk';
import type { Allowance, Awaitable, Folder, Model, Profiles, Shelf } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import { lists } from './allowance.ts';
import type { Catalog, Profile, Stock, Used } from './catalog.ts';
import { familyCan } from './families.ts';

/** For a model whose window nobody knows. */
const USUAL_WINDOW = 128_000;
const NAME = /^([^/]+)\/([!-~]{1,200})$/;

type Who = Parameters<Profiles['shelf']>[0];

export interface FullShelf extends Shelf {
  readonly stock: Stock;
  whyNot(profile: Profile): Problem | undefined;
}

const notAllowed = (message: string): Problem => new Problem(403, 'model_not_allowed', message);

/** A profile with no region is in none. */
function beyond({ name, region }: Profile, allow: Allowance | undefined, whose: string): Problem | undefined {
  if (!lists(allow?.profiles, name)) return notAllowed(`The data of ${whose} may not go to the profile ${name}.`);
  if (lists(allow?.regions, region)) return undefined;
  return notAllowed(
    `The data of ${whose} must stay in ${allow!.regions!.join(' or ') || 'no region'}, and the profile ${name} ${region ? `is in ${region}` : 'names no region'}.`,
  );
}

export function shelvesOf(
  { settings: { env }, prices, folders }: Used,
  catalog: Catalog,
): (who: Who, folder?: string) => Awaitable<FullShelf> {
  const setWindow = Number(env.FFAI_MODEL_WINDOW ?? 0);
  if (!Number.isInteger(setWindow) || setWindow < 0)
    throw new Error('FFAI_MODEL_WINDOW must be a number of tokens, such as 32768.');

  function describe(profile: Profile, model: string): Model {
    const { provider, endpoint, spec, models = {}, found, ofOperator } = profile;
    const name = `${profile.name}/${model}`;
    const [told, set] = [
      found.find((listed) => listed.model === model),
      Object.hasOwn(models, model) ? models[model] : undefined,
    ];
    const known = (ofOperator && name === env.FFAI_MODEL && setWindow) || told?.window;
    const lacking = Object.fromEntries(spec?.lacks?.map((capability) => [capability, false]) ?? []);
    return {
      name,
      provider: provider!,
      model,
      window: set?.window ?? known ?? (endpoint && prices.window(model)) ?? USUAL_WINDOW,
      maxOutput: set?.maxOutput ?? told?.maxOutput,
      can: { ...familyCan(model), ...told?.can, ...lacking, ...set?.can },
      endpoint,
    };
  }

  const described = memoise(
    (profile: Profile) => new LRUCache<string, Model>({ max: 100, memoMethod: (model) => describe(profile, model) }),
  );

  function shelf(who: Who, stock: Stock, isCleared: boolean, folder: Folder | undefined): FullShelf {
    function whyNot(profile: Profile): Problem | undefined {
      const { name, provider, entry, flaw, needsClearance } = profile;
      if (flaw) return new Problem(409, 'model_unavailable', flaw);
      if (!entry!.plugin.isOn(who))
        return new Problem(409, 'model_unavailable', `The provider ${provider} is not switched on. An admin can switch it on.`);
      if (needsClearance && !isCleared)
        return notAllowed(
          `Data may not go to the vendor of ${name} until the operator clears that, on the set-up page or with FFAI_LLM_EGRESS_COMPLIANCE_CLEARED=true.`,
        );
      return (
        beyond(profile, stock.allow, 'this organisation') ??
        (folder && beyond(profile, folder.allow, `the folder ${JSON.stringify(folder.name)}`))
      );
    }
    return {
      stock,
      folder,
      whyNot,
      find(name) {
        const [, first = '', model = ''] = NAME.exec(name) ?? [];
        const profile = stock.profiles.get(first);
        if (!profile || (profile.onlyListed && !Object.hasOwn(profile.models ?? {}, model)))
          return new Problem(
            400,
            'unknown_model',
            `There is no model ${JSON.stringify(name)}. Name one as provider/model or profile/model, or leave it out.`,
          );
        return whyNot(profile) ?? described(profile).memo(model);
      },
    };
  }

  return (who, folder) =>
    andThen(catalog.of(who.org.id), (stock) =>
      andThen(catalog.isCleared(), (isCleared) =>
        folder
          ? andThen(folders.ruled(who.org.id), (ruled) => shelf(who, stock, isCleared, ruled.get(folder)))
          : shelf(who, stock, isCleared, undefined),
      ),
    );
}
