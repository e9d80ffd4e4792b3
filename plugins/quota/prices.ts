import { createRequire } from 'node:module';
import type * as PublicPrices from '@pydantic/genai-prices';
import type { Model, Prices, Usage } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import type { PriceList } from './entities.ts';

/** Dollars for a million tokens of a model that the price list does not know: high, so that spending is never understated. */
const UNKNOWN: Record<keyof Usage, number> = { input: 15, output: 75, cacheRead: 15, cacheWrite: 18.75 };
const KINDS = Object.keys(UNKNOWN) as (keyof Usage)[];

interface Listed {
  readonly window?: number;
  /** For a million tokens, by the size of the prompt, since some vendors charge more for a long one. */
  rate(kind: keyof Usage, promptTokens: number): number;
}

let priceList: typeof PublicPrices | undefined;

function lookUp(model: string): Listed {
  // It takes 18 MB, so it is loaded when first needed.
  priceList ??= createRequire(import.meta.url)('@pydantic/genai-prices') as typeof PublicPrices;
  const found = priceList.calcPrice({}, model) ?? priceList.calcPrice({}, model.slice(model.lastIndexOf('/') + 1));
  const {
    input_mtok: input,
    output_mtok: output,
    cache_read_mtok: cacheRead = input,
    cache_write_mtok: cacheWrite = input,
  } = found?.model_price ?? {};
  const listed = { input, output, cacheRead, cacheWrite };
  return {
    window: found?.model.context_window,
    rate(kind, promptTokens) {
      const price = listed[kind] ?? UNKNOWN[kind];
      return typeof price === 'number' ? price : (price.tiers.findLast(({ start }) => promptTokens > start)?.price ?? price.base);
    },
  };
}

/** A price can depend on the date or the time of day, so it is looked up again each minute. */
const listed = new LRUCache<string, Listed>({ max: 1000, ttl: 60_000, memoMethod: lookUp });

export const windowOf: Prices['window'] = (model) => listed.memo(model).window;

/** In dollars. An admin's price comes first, and cached tokens that it leaves out cost as input does. */
export function costOf(
  { name, provider, model }: Pick<Model, 'name' | 'provider' | 'model'>,
  usage: Usage,
  overrides: PriceList,
): number {
  if (provider === 'demo') return 0;
  const own = overrides[name];
  const promptTokens = usage.input + usage.cacheRead + usage.cacheWrite;
  const rate: Listed['rate'] = own ? (kind) => own[kind] ?? own.input : listed.memo(model).rate;
  return KINDS.reduce((cost, kind) => cost + usage[kind] * rate(kind, promptTokens), 0) / 1e6;
}
