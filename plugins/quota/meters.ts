import type { Amount, Spender } from 'ffai-agent/sdk';
import type { Limits } from './entities.ts';

export const SOFT_LIMIT = 0.8;
export const USUAL_CAPS = { member: 8, org: 1000 };

/** One limit, and what has been used of it. */
export interface Meter {
  readonly of: 'org' | 'member' | 'session';
  readonly unit: keyof Amount;
  readonly limit: number;
  readonly used: number;
}

export type Totals = Record<'org' | 'member', Required<Amount>>;

export const NO_TOTALS: Totals = { org: { tokens: 0, usd: 0 }, member: { tokens: 0, usd: 0 } };

/** A member's own limit, null included, stands in place of the organisation's limit for members. */
export function monthlyFor(all: Limits, own: Limits = {}): Limits {
  const { monthlyTokens = all.memberMonthlyTokens, monthlyUsd = all.memberMonthlyUsd } = own;
  return { monthlyTokens, monthlyUsd };
}

export function metersFor(
  { rights: { org, member }, session }: Spender,
  quotas: ReadonlyMap<string, Limits>,
  totals: Totals,
): Meter[] {
  const all = quotas.get(org.id) ?? {};
  const { monthlyTokens, monthlyUsd } = monthlyFor(all, quotas.get(member.id));
  const meter = (of: Meter['of'], unit: Meter['unit'], limit: number | null | undefined): Meter[] =>
    typeof limit === 'number' ? [{ of, unit, limit, used: (of === 'session' ? session.spent : totals[of])[unit] }] : [];
  return [
    ...meter('org', 'tokens', all.monthlyTokens),
    ...meter('org', 'usd', all.monthlyUsd),
    ...meter('member', 'tokens', monthlyTokens),
    ...meter('member', 'usd', monthlyUsd),
    ...meter('session', 'tokens', all.sessionTokens),
    ...meter('session', 'usd', all.sessionUsd),
    ...meter('session', 'tokens', session.budget?.tokens),
    ...meter('session', 'usd', session.budget?.usd),
  ];
}

export const inWords = (unit: Meter['unit'], amount: number): string =>
  unit === 'usd'
    ? `$${amount.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: 4 })}`
    : `${amount.toLocaleString('en')} tokens`;

export function refusalFor({ of, unit, limit }: Meter): string {
  if (of === 'session') return `This session has used its budget of ${inWords(unit, limit)}. Start a new session.`;
  return `${of === 'org' ? 'Your organisation has used its' : 'You have used your'} monthly quota of ${inWords(unit, limit)}. Ask an admin to raise it, or wait for the next month.`;
}
