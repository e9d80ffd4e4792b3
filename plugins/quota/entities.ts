import { defineEntity, type Usage } from 'ffai-agent/sdk';

/** A limit that is left out, or null, is none. Those from `member…` on are the organisation's alone. */
export type Limits = Partial<
  Record<
    | 'monthlyTokens'
    | 'monthlyUsd'
    | 'concurrentTurns'
    | 'memberMonthlyTokens'
    | 'memberMonthlyUsd'
    | 'memberConcurrentTurns'
    | 'sessionTokens'
    | 'sessionUsd',
    number | null
  >
>;

export const Quotas = defineEntity<{ org: string; subject: string; limits: Limits }>({
  table: 'quotas',
  key: ['org', 'subject'],
  fields: { org: 'uuid', subject: 'uuid', limits: 'json' },
});

/** Dollars for a million tokens, by `provider/model`. */
export type PriceList = Record<string, Pick<Usage, 'input' | 'output'> & Partial<Usage>>;

export const PriceOverrides = defineEntity<{ org: string; prices: PriceList }>({
  table: 'price_overrides',
  key: ['org'],
  fields: { org: 'uuid', prices: 'json' },
});
