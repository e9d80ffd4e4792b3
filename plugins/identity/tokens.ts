import type { AccessTokens } from 'ffai-agent/sdk';
import { issue, newToken, type Used } from './credentials.ts';
import { Credentials } from './entities.ts';

/** However often a client refreshes, a grant keeps only its newest. */
const TRIM = `delete from credentials where hash in
  (select hash from credentials where grant_id = $1 order by created_at desc offset 10)`;

export const accessTokens = ({ database, settings }: Used): AccessTokens => ({
  resourceOf: ({ oauth, path }) => (oauth ? path.split('/{')[0] : undefined),
  areOn: (org) => settings.plugin.configFor(org).appSignIn === true,
  make: newToken,

  async issue(owner, { grant, client, ...terms }, transaction) {
    const store = database.unscoped(transaction);
    await issue(store, 'token', owner, { ...terms, name: client, grantId: grant });
    await store.query(TRIM, [grant]);
  },

  end: async (grantId, transaction) => void (await database.unscoped(transaction).table(Credentials).delete({ grantId })),
});
