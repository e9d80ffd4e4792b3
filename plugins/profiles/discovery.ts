// Asks endpoints which models they have. The answer is stored, so the list outlasts an outage and a restart.
import { isDeepStrictEqual } from 'node:util';
import { messageOf, type FoundModel } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import type { Profile, Used } from './catalog.ts';
import { ProfileRows, type Definition } from './entities.ts';
import { isOtherKind } from './families.ts';

const WAIT_MS = 5000;
const MOST_MODELS = 1000;
const [FRESH_MS, RETRY_MS] = [3_600_000, 60_000];

export class Discovery {
  readonly #used: Used;
  readonly #asked = new LRUCache<string, Promise<string | undefined>>({ max: 10_000, ttl: FRESH_MS });

  constructor(used: Used) {
    this.#used = used;
  }

  /** Asks unless it has lately. Resolves with what went wrong, if anything. */
  refresh(org: string, profile: Profile, isForced = false): Promise<string | undefined> {
    const key = `${org} ${profile.name} ${profile.endpoint?.baseUrl}`;
    if (isForced || !this.#asked.has(key)) {
      const asking = this.#ask(org, profile).catch((error: unknown) => {
        this.#asked.set(key, Promise.resolve(messageOf(error)), { ttl: RETRY_MS });
        return messageOf(error);
      });
      this.#asked.set(key, asking);
    }
    return this.#asked.get(key)!;
  }

  async #ask(org: string, { name, provider, endpoint, baseUrl, ofOperator, found: before }: Profile): Promise<undefined> {
    const { contributions, snapshots, database } = this.#used;
    const list = contributions.list('modelLists').find((entry) => entry.name === provider);
    if (!list || !endpoint) return;
    const listed = await (await list.load())(endpoint, AbortSignal.timeout(WAIT_MS));
    const usable = listed.filter(({ model }) => /^[!-~]{1,200}$/.test(model) && !isOtherKind(model));
    const found = JSON.parse(JSON.stringify(usable.slice(0, MOST_MODELS))) as FoundModel[];
    if (isDeepStrictEqual(found, before)) return;
    await snapshots.change(org, database.scoped(org), async (store) => {
      const table = store.table(ProfileRows);
      const row = (await table.findOne({ name })) ?? (ofOperator ? { org, name, definition: {} as Definition } : undefined);
      // An admin may have changed the profile in the meantime.
      const isSame = ofOperator
        ? !row!.definition.provider
        : row?.definition.provider === provider && row?.definition.baseUrl === baseUrl;
      if (isSame) await table.upsert({ ...row!, found });
    });
  }
}
