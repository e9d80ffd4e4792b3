import { definePlugin, isUuid, notFound, pageOf } from 'ffai-agent/sdk';
import { deliveriesFor, type Used } from './deliveries.ts';
import { Inbox, Notifications, contentOf } from './entities.ts';
import { transportsFor } from './transports.ts';

const EXPIRE = "delete from notifications where created_at < now() - interval '90 days'";

export default definePlugin<keyof Used>((used) => {
  const { database } = used;
  const transports = transportsFor(used);
  const { send, jobs } = deliveriesFor(used, transports);

  return {
    services: { notify: { ...transports, send } },
    jobs: { ...jobs, expire: async () => void (await database.unscoped().query(EXPIRE)) },

    routes: {
      async list({ caller: { org, member }, page: { cursor, limit } }) {
        const sql =
          'select notification as id, position, read from inbox where member = $1 and ($2::int is null or position < $2) order by position desc limit $3';
        const rows = await database
          .unscoped()
          .query<{ id: string; position: number; read: boolean }>(sql, [member, cursor ?? null, limit + 1]);
        const sent = new Map(
          (
            await database
              .scoped(org)
              .table(Notifications)
              .find({ id: { $in: rows.map(({ id }) => id) } })
          ).map((row) => [row.id, row]),
        );
        const { items, nextCursor } = pageOf(rows, limit, ({ position }) => position);
        return {
          items: items.flatMap(({ id, read }) => {
            const row = sent.get(id);
            return row ? { ...contentOf(row), read, createdAt: row.createdAt } : [];
          }),
          nextCursor,
        };
      },

      async markRead({ caller: { org, member }, params: { id = '' } }) {
        if (!isUuid(id) || (await database.scoped(org).table(Inbox).update({ member, notification: id }, { read: true })) === 0)
          throw notFound('notification');
      },
    },
  };
});
