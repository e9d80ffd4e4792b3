import { randomUUID } from 'node:crypto';
import { Problem, isUuid, notFound, pageByName, type Handlers, type Rights, type RouteRequest } from 'ffai-agent/sdk';
import { Links, Tenants, type Link } from './entities.ts';
import { pair, whoseCode } from './pairing.ts';
import { channelNamed, type Used } from './place.ts';

/** A link has all of the member's rights, so nothing that has fewer can make one. */
function linker({ principal }: RouteRequest): Rights {
  if (principal?.kind !== 'member' || principal.scopes || principal.by === 'token' || principal.member.kind !== 'person')
    throw new Problem(403, 'forbidden', 'Sign in on the web to link a chat account.');
  return principal;
}

export function routesFor(used: Used): Handlers['routes'] {
  const { database, contributions, audit, orgs } = used;
  const titleOf = (channel: string): string =>
    contributions.list('chatChannels').find(({ plugin }) => plugin.id === channel)?.spec.title ?? channel;
  const shown = ({ id, channel, tenant, name, pairedGeneration, createdAt }: Link): object => ({
    ...{ id, channel, title: titleOf(channel), tenant, name, createdAt },
    by: pairedGeneration === null ? 'directory' : 'code',
  });

  return {
    channels({ principal, page }) {
      const language = principal?.kind === 'member' ? principal.member.language : 'en';
      const all = contributions
        .list('chatChannels')
        .filter(({ plugin }) => principal?.kind !== 'member' || plugin.isOn(principal));
      const items = all.map(({ plugin, spec }) => ({
        id: plugin.id,
        title: spec.title,
        tenant: plugin.translate(spec.tenant, language),
      }));
      return pageByName(items, page, ({ id }) => id);
    },

    tenants: async ({ page }) => pageByName(await database.unscoped().table(Tenants).find({}), page, ({ id }) => id),

    async bind(request) {
      const { channel, tenant, org } = await request.body<{ channel: string; tenant: string; org: string }>();
      channelNamed(contributions, channel);
      if (!(await orgs.get(org.toLowerCase()))) throw notFound('organisation');
      const binding = { channel, tenant: tenant.toLowerCase(), org: org.toLowerCase() };
      return database.unscoped().transaction(async (store) => {
        if (await store.table(Tenants).findOne(binding))
          throw new Problem(409, 'already_exists', 'This tenant is bound to that organisation already.');
        const row = { id: randomUUID(), ...binding };
        await store.table(Tenants).insert(row);
        await audit.append(
          { org: row.org, actor: request.actor, type: 'chat.tenant_bound', payload: { channel, tenant: row.tenant } },
          store,
        );
        return row;
      });
    },

    unbind: ({ params: { id = '' }, actor }) =>
      database.unscoped().transaction(async (store) => {
        const row = isUuid(id) && (await store.table(Tenants).findOne({ id }));
        if (!row) throw notFound('binding');
        const { channel, tenant, org } = row;
        await store.table(Tenants).delete({ id });
        await store.table(Links).delete({ channel, tenant, org });
        await audit.append({ org, actor, type: 'chat.tenant_unbound', payload: { channel, tenant } }, store);
      }),

    async links({ caller: { org, member }, page }) {
      const { items, nextCursor } = pageByName(await database.scoped(org).table(Links).find({ member }), page, ({ id }) => id);
      return { items: items.map(shown), nextCursor };
    },

    async lookUp(request) {
      const { channel, chat, user } = await whoseCode(used, linker(request), (await request.body<{ code: string }>()).code);
      return { channel, title: titleOf(channel), tenant: chat.tenant, name: user.name ?? null };
    },

    link: async (request) => shown(await pair(used, linker(request), (await request.body<{ code: string }>()).code)),

    unlink: ({ caller: { org, member }, params: { id = '' }, actor }) =>
      database.scoped(org).transaction(async (store) => {
        const link = isUuid(id) && (await store.table(Links).findOne({ id, member }));
        if (!link) throw notFound('link');
        await store.table(Links).delete({ id });
        const payload = { member, channel: link.channel, tenant: link.tenant };
        await audit.append({ org, actor, type: 'chat.unlinked', payload }, store);
      }),
  };
}
