// A notification is stored with one job for each place that it goes to, so that a place which is down holds up no other.
import { randomUUID } from 'node:crypto';
import { isProblem, resolveConfig } from 'ffai-agent/sdk';
import type { Handlers, Job, Notification, Notify, Services } from 'ffai-agent/sdk';
import { Inbox, Notifications, contentOf, type Sent } from './entities.ts';

export type Used = Pick<
  Services,
  'database' | 'jobs' | 'orgs' | 'callers' | 'secrets' | 'settings' | 'egress' | 'contributions' | 'http'
>;

interface Delivery {
  org: string;
  id: string;
  member: string;
  to: string;
}

export function deliveriesFor(used: Used, transports: Omit<Notify, 'send'>): Pick<Notify, 'send'> & Pick<Handlers, 'jobs'> {
  const { database, jobs, orgs, callers, secrets, settings, contributions, http } = used;
  const sentAs = ({ org, id }: Delivery): Promise<Sent | undefined> => database.scoped(org).table(Notifications).findOne({ id });

  async function store(notification: Notification, owner: string | null): Promise<void> {
    const { org, key, members, title, text, to, session = null, request = null, displays = null } = notification;
    const [id, state] = [randomUUID(), await orgs.get(org)];
    if (!state) return;
    const isWanted = (name: string): boolean => to?.includes(name) ?? true;
    const places = contributions.list('destinations').filter(({ name, plugin }) => isWanted(name) && plugin.isOn({ org: state }));
    const deliveries = members.flatMap((member): Job[] => [
      ...(transports.canMail && isWanted('mail') ? [{ name: 'mail', data: { org, id, member } }] : []),
      ...places.map(({ name }) => ({ name: 'deliver', data: { org, id, member, to: name } })),
    ]);
    if (!owner && settings.plugin.configFor(state).webhookUrl) deliveries.push({ name: 'webhook', data: { org, id } });
    const sent = { id, org, key, title, text, createdAt: new Date(), member: owner, session, request, displays };
    await jobs
      .after(database.scoped(org), async (transaction) => {
        await transaction.table(Notifications).insert(sent);
        await transaction.table(Inbox).insert(...members.map((member) => ({ member, notification: id, org, read: false })));
        return deliveries;
      })
      .catch((error: unknown) => {
        if (!isProblem(error) || error.code !== 'already_exists') throw error;
      });
  }

  return {
    async send(notification) {
      const members = [...new Set(notification.members)];
      if (!notification.to && !notification.session) return store({ ...notification, members }, null);
      for (const member of members)
        await store({ ...notification, key: `${notification.key} ${member}`, members: [member] }, member);
    },

    jobs: {
      async mail(delivery: Delivery) {
        const [sent, rights] = [await sentAs(delivery), await callers.rights(delivery)];
        if (!sent || !rights || rights.member.email.endsWith('.invalid')) return;
        const link = sent.session ? `\n\n${http.url}/#/s/${sent.session}` : '';
        await transports.mail({ to: rights.member.email, subject: sent.title, text: sent.text + link });
      },

      async deliver(delivery: Delivery) {
        const caller = { org: delivery.org, member: delivery.member };
        const [sent, rights] = [await sentAs(delivery), await callers.rights(caller)];
        if (!sent || !rights) return;
        const place = contributions.list('destinations').find(({ name, plugin }) => name === delivery.to && plugin.isOn(rights));
        const destination = await place?.load();
        if (await destination?.reaches(caller)) await destination!.deliver(caller, contentOf(sent));
      },

      async webhook(delivery: Delivery) {
        const [sent, org] = [await sentAs(delivery), await orgs.get(delivery.org)];
        if (!sent || !org) return;
        const { webhookUrl: url, webhookSecret: secret } = resolveConfig<Record<string, string>>(
          settings.plugin.configFor(org),
          await secrets.of(org.id),
        );
        const { id, key, title, text, createdAt } = sent;
        if (url)
          await transports.webhook({ url, secret }, id, { type: 'notification', id, org: org.id, key, title, text, createdAt });
      },
    },
  };
}
