import { randomUUID } from 'node:crypto';
import { Problem, isProblem, pageOf } from 'ffai-agent/sdk';
import type { Actor, Directory, Handlers, Services, Store } from 'ffai-agent/sdk';
import { Members, Orgs, type MemberRow } from './entities.ts';

type Used = Pick<Services, 'database' | 'snapshots' | 'audit'>;
type Profile = Partial<Pick<MemberRow, 'name' | 'language' | 'timeZone'>>;
type NewMember = Profile & Pick<MemberRow, 'email' | 'role'>;

function checked<T extends Profile>(profile: T): T {
  const { language, timeZone } = profile;
  try {
    new Intl.DateTimeFormat(language, { timeZone });
  } catch {
    throw new Problem(
      400,
      'invalid_body',
      '/language must be a tag such as "en" or "zh-CN", and /timeZone a name such as "Europe/Paris".',
    );
  }
  return profile;
}

async function createOrg({ audit }: Used, store: Store, id: string, name: string, actor: Actor): Promise<void> {
  await store.table(Orgs).insert({ id, name, createdAt: new Date() });
  await audit.append({ org: id, actor, type: 'org.created', payload: { name } }, store);
}

async function addMember({ audit }: Used, store: Store, org: string, member: NewMember, actor: Actor): Promise<string> {
  const { role, language = 'en', timeZone = 'UTC' } = member;
  const [id, email] = [randomUUID(), member.email.toLowerCase()];
  await store
    .table(Members)
    .insert({ id, org, email, name: member.name ?? email.split('@')[0]!, role, language, timeZone, createdAt: new Date() })
    .catch((error: unknown) => {
      throw isProblem(error) ? new Problem(409, 'member_exists', `${email} is already a member of this organisation.`) : error;
    });
  await audit.append({ org, actor, type: 'member.added', payload: { member: id, role } }, store);
  return id;
}

export function directoryIn(used: Used): Directory {
  const { database, snapshots } = used;
  const isEmpty = async (store: Store): Promise<boolean> => (await store.table(Orgs).findOne({})) === undefined;
  return {
    isEmpty: () => isEmpty(database.unscoped()),

    async found(admin, actor, transaction) {
      const store = database.unscoped(transaction);
      await store.query('lock table orgs in exclusive mode');
      if (!(await isEmpty(store))) return undefined;
      const org = randomUUID();
      await snapshots.change(org, store, () => createOrg(used, store, org, 'My organisation', actor));
      return {
        org,
        member: await addMember(
          used,
          store,
          org,
          { ...checked(admin), email: 'admin@localhost', name: 'Admin', role: 'admin' },
          actor,
        ),
      };
    },

    async find(email) {
      const members = database.unscoped().table(Members);
      const rows = await members.find(email ? { email: email.toLowerCase() } : { role: 'admin' }, {
        orderBy: { createdAt: 'asc' },
        limit: email ? undefined : 1,
      });
      return rows.map(({ org, id }) => ({ org, member: id }));
    },
  };
}

export const memberRoutes = (used: Used): Handlers['routes'] => ({
  async createOrg({ actor, body }) {
    const { name } = await body<{ name: string }>();
    const id = randomUUID();
    await used.snapshots.change(id, used.database.unscoped(), (store) => createOrg(used, store, id, name, actor));
    return { id };
  },

  async listOrgs({ page: { cursor, limit } }) {
    const rows = await used.database
      .unscoped()
      .table(Orgs)
      .find(cursor ? { id: { $gt: cursor } } : {}, { orderBy: { id: 'asc' }, limit: limit + 1 });
    return pageOf(rows, limit, ({ id }) => id);
  },

  // A new member takes no right away, so no snapshot has to go.
  async addMember({ org, actor, body }) {
    const member = checked(await body<NewMember>());
    return { id: await used.database.scoped(org.id).transaction((store) => addMember(used, store, org.id, member, actor)) };
  },

  async listMembers({ org, page: { cursor, limit } }) {
    const rows = await used.database
      .scoped(org.id)
      .table(Members)
      .find(cursor ? { id: { $gt: cursor } } : {}, { orderBy: { id: 'asc' }, limit: limit + 1 });
    return pageOf(
      rows.map(({ id, email, name, role }) => ({ id, email, name, role })),
      limit,
      ({ id }) => id,
    );
  },

  me: ({ principal, org }) => principal?.kind === 'member' && { org: { id: org.id, name: org.name }, member: principal.member },

  async changeMe({ caller: { org, member }, actor, body }) {
    const profile = checked(await body<Profile>());
    await used.snapshots.change(org, used.database.scoped(org), async (store) => {
      await store.table(Members).update({ id: member }, profile);
      await used.audit.append({ org, actor, type: 'member.changed', payload: { member, fields: Object.keys(profile) } }, store);
    });
  },
});
