// Proposals change nothing until an admin accepts one.
import { randomUUID } from 'node:crypto';
import { Problem, canonical, isUuid, notFound, pageOf, type Handlers } from 'ffai-agent/sdk';
import { adviceFor } from './advice.ts';
import { talliesOf } from './decisions.ts';
import { Proposals, SettingRows, type Proposal, type Settings } from './entities.ts';
import type { Setups, Used } from './settings.ts';

/** For this long a proposal is kept, and one that was rejected is not made again. */
const KEPT_MS = 30 * 86_400_000;

const fieldsOf = (settings: Settings, like: Settings): Settings =>
  Object.fromEntries(Object.entries(settings).filter(([field]) => field in like));
const shown = ({ org: _org, ...proposal }: Proposal): object => proposal;

export function proposalsOf(used: Used, setups: Setups): Pick<Handlers, 'routes' | 'jobs'> {
  const { database, snapshots, audit, trail } = used;

  async function review(org: string): Promise<Proposal[]> {
    const history = await talliesOf(used, org);
    if (history.length === 0) return [];
    return snapshots.change(org, database.scoped(org), async (store) => {
      const [table, settings] = [store.table(Proposals), (await store.table(SettingRows).findOne({}))?.settings ?? {}];
      await store.table(SettingRows).upsert({ org, settings, history });
      await table.delete({ createdAt: { $lt: new Date(Date.now() - KEPT_MS) } });
      const made = new Set(
        (await table.find({ state: { $ne: 'accepted' } })).map(({ before, after }) => canonical({ before, after })),
      );
      const fresh = adviceFor(setups.complete(settings), history)
        .map((advice): Proposal => ({
          ...advice,
          id: randomUUID(),
          org,
          state: 'open',
          before: fieldsOf(settings, advice.after),
          createdAt: new Date(),
        }))
        .filter(({ before, after }) => !made.has(canonical({ before, after })));
      for (const proposal of fresh) await table.insert(proposal);
      return fresh;
    });
  }

  return {
    jobs: {
      async review() {
        for (const org of await trail.orgs('all')) await review(org);
      },
    },
    routes: {
      propose: async ({ org }) => ({ proposed: (await review(org.id)).map(shown) }),

      async proposals({ org, page: { cursor, limit } }) {
        const rows = await database
          .scoped(org.id)
          .table(Proposals)
          .find(cursor ? { id: { $gt: cursor } } : {}, { orderBy: { id: 'asc' }, limit: limit + 1 });
        const { items, nextCursor } = pageOf(rows, limit, ({ id }) => id);
        return { items: items.map(shown), nextCursor };
      },

      async decide({ org: { id: org }, params: { proposal: id = '' }, actor, body }) {
        const proposal = isUuid(id) ? await database.scoped(org).table(Proposals).findOne({ id }) : undefined;
        if (!proposal) throw notFound('proposal');
        const state = (await body<{ decision: string }>()).decision === 'accept' ? 'accepted' : 'rejected';
        await snapshots.change(org, database.scoped(org), async (store) => {
          if ((await store.table(Proposals).update({ id, state: 'open' }, { state })) === 0)
            throw new Problem(409, 'proposal_decided', 'This proposal has been decided already.');
          await audit.append({ org, actor, type: `proposal.${state}`, payload: { id, summary: proposal.summary } }, store);
          if (state === 'rejected') return;
          const settings = (await store.table(SettingRows).findOne({}))?.settings ?? {};
          if (canonical(fieldsOf(settings, proposal.after)) !== canonical(proposal.before))
            throw new Problem(
              409,
              'proposal_stale',
              'The routing has changed since this was proposed. Reject it, and look for proposals again.',
            );
          await setups.save(org, { ...settings, ...proposal.after }, actor, store);
        });
        return shown({ ...proposal, state });
      },
    },
  };
}
