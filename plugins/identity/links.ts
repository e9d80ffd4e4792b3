// The one-time links that start browser sessions.
import { Problem, notFound, type Identity, type MemberChange, type Rights } from 'ffai-agent/sdk';
import { hashOf, isLive, issue, markOf, ownerOf, type Used } from './credentials.ts';
import { Credentials } from './entities.ts';

export const linkMakers = ({ database, callers, audit }: Used): Pick<Identity, 'createLink' | 'createOperatorLink'> => ({
  /** A new link ends the member's earlier ones, unless it is one that anybody could have asked for. */
  async createLink(caller, actor) {
    const owner = caller && (await callers.rights(caller));
    if (caller && owner?.member.kind !== 'person') throw notFound('member');
    return database.unscoped().transaction(async (store) => {
      if (caller && actor !== 'system') await store.table(Credentials).delete({ member: caller.member, kind: 'link' });
      if (caller) await audit.append({ org: caller.org, actor, type: 'link.created', payload: { member: caller.member } }, store);
      return (await issue(store, 'link', owner, { name: owner && markOf(owner) })).token;
    });
  },

  createOperatorLink: () =>
    database.unscoped().transaction(async (store) => {
      await store.table(Credentials).delete({ kind: 'operator_link' });
      return (await issue(store, 'operator_link', undefined)).token;
    }),
});

/** Says whom the link signs in. The one that founds the first organisation is for both its admin and the operator. */
export async function spendLink(
  used: Used,
  token: string,
  profile: MemberChange,
): Promise<{ rights?: Rights; isOperator: boolean }> {
  const spent = await used.database.unscoped().transaction(async (store) => {
    const link = await store.table(Credentials).findOne({ hash: hashOf(token) });
    if (!isLive(link, 'link', 'operator_link') || (await store.table(Credentials).delete({ hash: link.hash })) === 0)
      return undefined;
    const founder = link.kind === 'link' && !link.org ? await used.directory.found(profile, store) : undefined;
    return { ...link, ...founder, isFounding: founder !== undefined };
  });
  if (spent?.kind === 'operator_link') return { isOperator: true };
  const rights = spent?.org ? await ownerOf(used, spent) : undefined;
  if (!rights || (spent!.name !== null && spent!.name !== markOf(rights)))
    throw new Problem(401, 'link_invalid', 'This link has been used or has expired. Ask an admin or the operator for a new one.');
  return { rights, isOperator: spent!.isFounding };
}
