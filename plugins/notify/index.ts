import { randomUUID } from 'node:crypto';
import { definePlugin, isProblem, isUuid, notFound, pageOf, resolveConfig, type Notify } from 'ffai-agent/sdk';
import { Inbox, Notifications, type Sent } from './entities.ts';
import { transportsFor } from './transports.ts';

interface Delivery {
  org: string;
  id: string;
  member?: string;
}

export default definePlugin<'database' | 'jobs' | 'orgs' | 'callers' | 'secrets' | 'settings' | 'egress'>((used) => {
  const { database, jobs, orgs, callers, secrets, settings } = used;
  const transports = transportsFor(used);
  const sentAs = ({ org, id }: Delivery): Promise<Sent | undefined> => database.scoped(org).table(Notifications).findOne({ id });

  const send: Notify['send'] = async ({ org, key, members: given, title, text }) => {
    const [id, members, state] = [randomUUID(), [...new Set(given)], await orgs.get(org)];
    const deliveries = [
      ...(transports.canMail ? members.map((member) => ({ name: 'mail', data: { org, id, member } })) : []),
      ...(state && settings.plugin.configFor(state).webhookUrl ? [{ name: 'webhook', data: { org, id } }] : []),
    ];
    await jobs
      .after(database.scoped(org), async (store) => {
        await store.table(Notifications).insert({ id, org, key, title, text, createdAt: new Date() });
        await store.table(Inbox).insert(...members.map((member) => ({ member, notification: id, org, read: false })));
        return deliveries;
      })
      .catch((error: unknown) => {
        if (!isProblem(error) || error.code !== 'already_exists') throw error;
      });
  };

  return {
    services: { notify: { ...transports, send } },

    jobs: {
      async mail(delivery: Delivery) {
        const [sent, rights] = [await sentAs(delivery), await callers.rights({ org: delivery.org, member: delivery.member! })];
        if (sent && rights && !rights.member.email.endsWith('.invalid'))
          await transports.mail({ to: rights.member.email, subject: sent.title, text: sent.text });
      },

      async webhook(delivery: Delivery) {
        const [sent, org] = [await sentAs(delivery), await orgs.get(delivery.org)];
        if (!sent || !org) return;
        const { webhookUrl: url, webhookSecret: secret } = resolveConfig<Record<string, string>>(
          settings.plugin.configFor(org),
          await secrets.of(org.id),
        );
        if (url) await transports.webhook({ url, secret }, sent.id, { type: 'notification', ...sent });
      },
    },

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
          items: items.map(({ id, read }) => ({
            id,
            read,
            title: sent.get(id)!.title,
            text: sent.get(id)!.text,
            createdAt: sent.get(id)!.createdAt,
          })),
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
