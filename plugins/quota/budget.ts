import { facet, andThen, tokensOf } from 'ffai-agent/sdk';
import type { Budget, Prices, Rights, Services, Spender } from 'ffai-agent/sdk';
import { alertsTo } from './alerts.ts';
import { PriceOverrides, Quotas, type Limits, type PriceList } from './entities.ts';
import { MODEL_USE, MONTHLY_USE, TOOL_USE, TOTALS } from './fragments.ts';
import { NO_TOTALS, SOFT_LIMIT, USUAL_CAPS, metersFor, refusalFor, type Meter, type Totals } from './meters.ts';
import { costOf } from './prices.ts';

export type Used = Pick<Services, 'database' | 'snapshots' | 'audit' | 'notify' | 'directory' | 'log'>;

export function budgetIn(used: Used): Budget & { pricesOf: Prices['of'] } {
  const { database, snapshots } = used;
  const alert = alertsTo(used);
  /** What the last check read, so that the call which passes a limit raises its alert. */
  const lastRead = new WeakMap<Rights, Totals>();

  async function load(org: string): Promise<{ quotas: Map<string, Limits>; prices: PriceList }> {
    const store = database.scoped(org);
    const [quotas, overrides] = await Promise.all([store.table(Quotas).find({}), store.table(PriceOverrides).findOne({})]);
    return { quotas: new Map(quotas.map(({ subject, limits }) => [subject, limits])), prices: overrides?.prices ?? {} };
  }

  /** Read afresh before each call. A turn stores each call before its next, so all turns together overshoot by one call each at most. */
  async function readTotals({ rights }: Spender): Promise<Totals> {
    const { values } = await database.batch([{ fragment: TOTALS, values: [rights.org.id, rights.member.id] }]);
    const [orgTokens, orgUsd, tokens, usd] = values[TOTALS.name]!.split(' ').map(Number) as [number, number, number, number];
    const totals = { org: { tokens: orgTokens, usd: orgUsd }, member: { tokens, usd } };
    lastRead.set(rights, totals);
    return totals;
  }

  function standing({ rights }: Spender, meters: readonly Meter[]): Awaited<ReturnType<Budget['check']>> {
    alert(rights, meters);
    const spent = meters.find((meter) => meter.used >= meter.limit);
    return spent
      ? { allowed: false, reason: refusalFor(spent) }
      : { allowed: true, isNearLimit: meters.some((meter) => meter.used >= SOFT_LIMIT * meter.limit) };
  }

  return {
    check: (spender) =>
      andThen(snapshots.read(spender.session.org, load), ({ quotas }) => {
        const needsTotals = metersFor(spender, quotas, NO_TOTALS).some(({ of }) => of !== 'session');
        return andThen(needsTotals ? readTotals(spender) : NO_TOTALS, (totals) =>
          standing(spender, metersFor(spender, quotas, totals)),
        );
      }),

    charge: (spender, route, usage) =>
      andThen(snapshots.read(spender.session.org, load), ({ quotas, prices }) => {
        const [{ org, member }, { input, output, cacheRead, cacheWrite }] = [spender.session, usage];
        const cost = { tokens: tokensOf(usage), usd: costOf(route, usage, prices) };
        const totals = lastRead.get(spender.rights);
        if (totals)
          alert(
            spender.rights,
            metersFor(spender, quotas, totals).map((meter) => ({ ...meter, used: meter.used + cost[meter.unit] })),
          );
        const usd = cost.usd.toFixed(12);
        const rows = [
          {
            fragment: MODEL_USE,
            values: [org, member, route.name, input, output, cacheRead, cacheWrite, usd],
          },
          { fragment: MONTHLY_USE, values: [org, member, cost.tokens, usd] },
        ];
        return { costUsd: cost.usd, rows };
      }),

    pricesOf: (org) =>
      andThen(
        snapshots.read(org, load),
        ({ prices }) =>
          (model, usage) =>
            costOf(model, usage, prices),
      ),

    tally: ({ session: { org, member } }, tool, hasFailed) => [
      { fragment: TOOL_USE, values: [org, member, facet(tool), hasFailed ? 1 : 0] },
    ],

    caps: ({ org, member }) =>
      andThen(snapshots.read(org.id, load), ({ quotas }) => ({
        member: quotas.get(member.id)?.concurrentTurns ?? quotas.get(org.id)?.memberConcurrentTurns ?? USUAL_CAPS.member,
        org: quotas.get(org.id)?.concurrentTurns ?? USUAL_CAPS.org,
      })),
  };
}
