import { isUuid, notFound, type Handlers, type RouteRequest } from 'ffai-agent/sdk';
import type { Used } from './budget.ts';
import { PriceOverrides, Quotas, type Limits, type PriceList } from './entities.ts';
import { THIS_MONTH } from './fragments.ts';

export function settingRoutes({ database, snapshots, audit, directory }: Used): Handlers['routes'] {
  /** The member in the path, or else the organisation. */
  async function subjectOf({ org, params: { id } }: RouteRequest): Promise<string> {
    const [member] = id !== undefined && isUuid(id) ? await directory.members(org.id, { id }) : [];
    if (id !== undefined && !member) throw notFound('member');
    return member?.id ?? org.id;
  }

  async function getQuota(request: RouteRequest): Promise<object> {
    const subject = await subjectOf(request);
    const [used] = await database
      .unscoped()
      .query(`select tokens::float8, usd::float8 from monthly_usage where subject = $1 and month = ${THIS_MONTH}`, [subject]);
    return {
      ...(await database.scoped(request.org.id).table(Quotas).findOne({ subject }))?.limits,
      used: used ?? { tokens: 0, usd: 0 },
    };
  }

  async function putQuota(request: RouteRequest): Promise<object> {
    const [org, subject] = [request.org.id, await subjectOf(request)];
    const { used: _used, ...limits } = await request.body<Limits & { used?: unknown }>();
    await snapshots.change(org, database.scoped(org), async (store) => {
      await store.table(Quotas).upsert({ org, subject, limits });
      await audit.append(
        { org, actor: request.actor, type: 'quota.set', payload: { limits, member: subject === org ? undefined : subject } },
        store,
      );
    });
    return getQuota(request);
  }

  return {
    getQuota,
    putQuota,
    getMemberQuota: getQuota,
    putMemberQuota: putQuota,
    getPrices: async ({ org }) => (await database.scoped(org.id).table(PriceOverrides).findOne({}))?.prices ?? {},

    async putPrices({ org: { id: org }, actor, body }) {
      const prices = await body<PriceList>();
      await snapshots.change(org, database.scoped(org), async (store) => {
        await store.table(PriceOverrides).upsert({ org, prices });
        await audit.append({ org, actor, type: 'prices.set', payload: { prices } }, store);
      });
    },
  };
}
