import { deepFreeze, isUuid } from 'ffai-agent/sdk';
import type { Awaitable, Callers, Member, Org, Orgs, Rights, Services } from 'ffai-agent/sdk';
import { Members, Orgs as OrgRows, PluginSettings, type MemberRow } from './entities.ts';

interface Snapshot {
  readonly org: Org;
  /** Filled as members are seen, so that its cost does not grow with the organisation. */
  readonly members: Map<string, Rights>;
}

const memberOf = ({ id, email, name, role, language, timeZone }: MemberRow): Member =>
  deepFreeze({
    id,
    email,
    name,
    roles: [role],
    permissions: role === 'admin' ? ['*'] : [],
    dataScope: role === 'admin' ? 'organisation' : 'own',
    language,
    timeZone,
  });

const then = <T, U>(value: Awaitable<T>, next: (value: T) => Awaitable<U>): Awaitable<U> =>
  value instanceof Promise ? value.then(next) : next(value);

export function rightsIn({ database, snapshots }: Pick<Services, 'database' | 'snapshots'>): { orgs: Orgs; callers: Callers } {
  async function load(id: string, version: number): Promise<Snapshot | undefined> {
    const row = await database.unscoped().table(OrgRows).findOne({ id });
    if (!row) return undefined;
    const settings = await database.scoped(id).table(PluginSettings).find({});
    const plugins = new Map(settings.map(({ plugin, enabled, config }) => [plugin, deepFreeze({ enabled, config })]));
    return { org: Object.freeze({ id, name: row.name, version, plugins }), members: new Map() };
  }

  async function loadMember({ org, members }: Snapshot, id: string): Promise<Rights | undefined> {
    const row = isUuid(id) ? await database.scoped(org.id).table(Members).findOne({ id }) : undefined;
    if (row && !members.has(id)) members.set(id, Object.freeze({ org, member: memberOf(row) }));
    return members.get(id);
  }

  return {
    orgs: {
      get: (id) => (isUuid(id) ? then(snapshots.read(id.toLowerCase(), load), (snapshot) => snapshot?.org) : undefined),
      fence: ({ id, version }) => snapshots.fence(id, version),
      drop: (id) => snapshots.drop(id),
    },
    callers: {
      rights: ({ org, member }) =>
        then(snapshots.read(org, load), (snapshot) => snapshot && (snapshot.members.get(member) ?? loadMember(snapshot, member))),
    },
  };
}
