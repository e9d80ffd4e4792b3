// What admins, members and the operator have set.
import { isProblem, type Actor, type Awaitable, type Org, type Services, type Store } from 'ffai-agent/sdk';
import { Choices, SettingRows, type Choice, type Settings, type Tally } from './entities.ts';

export const DEMO = 'demo/demo';

export type Used = Pick<
  Services,
  | 'contributions'
  | 'settings'
  | 'database'
  | 'snapshots'
  | 'audit'
  | 'profiles'
  | 'folders'
  | 'prices'
  | 'models'
  | 'trail'
  | 'sessions'
  | 'callers'
>;

export interface Setup {
  /** As the admin set them. */
  readonly own: Settings;
  readonly settings: Settings & { model: string; fallbacks: string[] };
  readonly history: readonly Tally[];
  readonly choices: ReadonlyMap<string, Choice>;
}

export class Setups {
  readonly operators: Setup['settings'];
  readonly #used: Used;

  constructor(used: Used) {
    const { FFAI_MODEL: model = DEMO, FFAI_MODEL_FALLBACKS: fallbacks = '' } = used.settings.env;
    this.operators = { model, fallbacks: fallbacks.split(/[\s,]+/).filter(Boolean) };
    this.#used = used;
  }

  of(org: string): Awaitable<Setup> {
    return this.#used.snapshots.read(org, this.#load);
  }

  /** An organisation that names its own model does not fall back to the operator's. */
  complete(own: Settings): Setup['settings'] {
    return { ...(own.model ? { model: own.model, fallbacks: [] } : this.operators), ...own };
  }

  /** A model that is only unavailable for now may be named, so that the order of setting up does not matter. */
  async checkNames(org: Org, names: readonly (string | undefined)[]): Promise<void> {
    const shelf = await this.#used.profiles.shelf({ org });
    for (const found of names.map((name) => name && shelf.find(name)))
      if (isProblem(found) && found.code === 'unknown_model') throw found;
  }

  /** Call it inside a change to the organisation. */
  async save(org: string, settings: Settings, actor: Actor, store: Store): Promise<void> {
    const table = store.table(SettingRows);
    await table.upsert({ org, settings, history: (await table.findOne({}))?.history ?? [] });
    await this.#used.audit.append({ org, actor, type: 'routing.set', payload: { ...settings } }, store);
  }

  readonly #load = async (org: string): Promise<Setup> => {
    const store = this.#used.database.scoped(org);
    const [row, choices] = await Promise.all([store.table(SettingRows).findOne({}), store.table(Choices).find({})]);
    const own = row?.settings ?? {};
    return {
      own,
      settings: this.complete(own),
      history: row?.history ?? [],
      choices: new Map(choices.map(({ member, choice }) => [member, choice])),
    };
  };
}
