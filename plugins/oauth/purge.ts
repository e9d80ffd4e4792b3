import { Grants, Records } from './entities.ts';
import { ownersOf } from './grants.ts';
import type { Used } from './terms.ts';

export async function purge(used: Used): Promise<void> {
  const [store, expired] = [used.database.unscoped(), { expiresAt: { $lt: new Date() } }];
  await store.table(Grants).delete(expired);
  await store.table(Records).delete(expired);
  for (const { org } of await store.query<{ org: string }>('select distinct org from oauth_grants')) {
    const grants = await store.table(Grants).find({ org });
    const ownerOf = await ownersOf(used, org, grants);
    for (const grant of grants) if (!ownerOf(grant)) await store.table(Grants).delete({ id: grant.id });
  }
}
