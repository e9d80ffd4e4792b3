// Asks endpoints which models they have. The answer is stored, so the list outlasts an outage and a restart.
import { isDeepStrictEqual } from 'node:util';
import { messageOf, type FoundModel } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import type { Profile, Used } from './catalog.ts';
import { ProfileRows, isSameEndpoint, type Definition } from './entities.ts';
import { isOtherKind } from './families.ts';

const WAIT_MS = 5000;
const MOST_MODELS = 1000;
const [FRESH_MS, RETRY_MS] = [3_600_000, 60_000];

interface Asking {
  readonly done: Promise<string | undefined>;
  hasFound?: boolean;
}

export class Discovery {
  readonly #used: Used;
  readonly #asked = new LRUCache<string, Asking>({ max: 10_000, ttl: FRESH_MS });

  constructor(used: Used) {
    this.#used = used;
  }

  /** Asks unless it has lately. Resolves with what went wrong, if anything. */
  refresh(org: string, profile: Profile, isForced = false): Promise<string | undefined> {
    const key = `${org} ${profile.name} ${profile.endpoint?.baseUrl}`;
    const [lately, apiKey] = [this.#asked.get(key), profile.endpoint?.apiKey];
    // A profile that is made again has lost the list that was found for it.
    if (lately && !isForced && !(lately.hasFound && profile.found.length === 0)) return lately.done;
    const asking: Asking = {
      done: this.#ask(org, profile).then(
        (hasFound) => void (asking.hasFound = hasFound),
        (error: unknown) => {
          this.#asked.set(key, { done: asking.done }, { ttl: RETRY_MS });
          // Some endpoints quote the key that they refuse, and it may be the operator's.
          return apiKey ? messageOf(error).replaceAll(apiKey, '[REDACTED]') : messageOf(error);
        },
      ),
    };
    this.#asked.set(key, asking);
    return asking.done;
  }

  /** Says whether the endpoint has any model. */
  async #ask(org: string, profile: Profile): Promise<boolean> {
    const { name, provider, endpoint, ofOperator, found: before } = profile;
    const { contributions, snapshots, database } = this.#used;
    const list = contributions.list('modelLists').find((entry) => entry.name === provider);
    if (!list || !endpoint) return false;
    const listed = await (await list.load())(endpoint, AbortSignal.timeout(WAIT_MS));
    const usable = listed.filter(({ model }) => /^[!-~]{1,200}$/.test(model) && !isOtherKind(model));
    const found = JSON.parse(JSON.stringify(usable.slice(0, MOST_MODELS))) as FoundModel[];
    if (isDeepStrictEqual(found, before)) return found.length > 0;
    await snapshots.change(org, database.scoped(org), async (store) => {
      const table = store.table(ProfileRows);
      const row = (await table.findOne({ name })) ?? (ofOperator ? { org, name, definition: {} as Definition } : undefined);
      // An admin may have changed the profile in the meantime.
      if (row && isSameEndpoint(row.definition, ofOperator ? {} : profile)) await table.upsert({ ...row, found });
    });
    return found.length > 0;
  }
}
