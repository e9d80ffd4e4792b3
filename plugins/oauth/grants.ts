import { randomUUID } from 'node:crypto';
import { Problem, type Actor, type MemberRecord, type Rights } from 'ffai-agent/sdk';
import { Grants, type Grant } from './entities.ts';
import { LIFETIME, after, type Used } from './terms.ts';

const MOST_GRANTS = 100;

export type App = Pick<Grant, 'clientId' | 'name' | 'redirectUri' | 'resource'>;

export const unexpired = (): { expiresAt: { $gt: Date } } => ({ expiresAt: { $gt: new Date() } });

export async function grant({ database, audit }: Used, owner: Rights, app: App): Promise<string> {
  const [id, org, { id: member, generation }] = [randomUUID(), owner.org.id, owner.member];
  await database.scoped(org).transaction(async (store) => {
    if ((await store.table(Grants).count({ member, generation, ...unexpired() })) >= MOST_GRANTS)
      throw new Problem(409, 'too_many_apps', `A member has at most ${MOST_GRANTS} connected apps. Disconnect one first.`);
    const times = { createdAt: new Date(), renewedAt: null, expiresAt: after(LIFETIME.unusedGrant) };
    await store.table(Grants).insert({ id, org, member, generation, ...app, ...times });
    await audit.append({ org, actor: `member:${member}`, type: 'app.connected', payload: { member, app: id, ...app } }, store);
  });
  return id;
}

/** Ends it with all its codes and tokens. */
export const revoke = (
  { database, snapshots, identity, audit }: Used,
  { id, org, member, name }: Grant,
  actor: Actor,
  reason: 'by_person' | 'by_app' | 'reuse',
): Promise<void> =>
  snapshots.change(org, database.scoped(org), async (store) => {
    if ((await store.table(Grants).delete({ id })) === 0) return;
    await identity.tokens.end(id, store);
    await audit.append({ org, actor, type: 'app.disconnected', payload: { member, app: id, name, reason } }, store);
  });

/** Nothing unless tokens may be issued under it now. */
export async function inForce(
  { database, callers, identity }: Used,
  id: string,
): Promise<(Grant & { owner: Rights }) | undefined> {
  const found = await database
    .unscoped()
    .table(Grants)
    .findOne({ id, ...unexpired() });
  const owner = found && (await callers.rights({ org: found.org, member: found.member }));
  return owner && owner.member.generation === found.generation && identity.tokens.areOn(owner.org)
    ? { ...found, owner }
    : undefined;
}

/** Finds the member of each of these grants, unless they have been suspended or removed since they gave it. */
export async function ownersOf(
  { directory }: Used,
  org: string,
  grants: readonly Grant[],
): Promise<(grant: Grant) => MemberRecord | undefined> {
  const members = await directory.members(org, { id: { $in: [...new Set(grants.map(({ member }) => member))] } });
  const byId = new Map(members.map((member) => [member.id, member]));
  return ({ member, generation }) => (byId.get(member)?.generation === generation ? byId.get(member) : undefined);
}
