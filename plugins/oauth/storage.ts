// Where oidc-provider keeps its state.
import { hash } from 'node:crypto';
import type { Store } from 'ffai-agent/sdk';
import type { Adapter, AdapterPayload } from 'oidc-provider';
import { Grants, Records, type StoredRecord } from './entities.ts';
import { inForce, revoke, unexpired } from './grants.ts';
import { Provider, errors } from './library.ts';
import { LIFETIME, SCOPE, after, type Used } from './terms.ts';

/** Anyone can add clients and requests, so past this many of either the oldest unused ones go. */
const TRIM_UNCLAIMED = `delete from oauth_records where kind = $1 and hash in
  (select hash from oauth_records where grant_id is null and kind = $1 and not is_used order by expires_at desc offset 10000)`;
/** Spent refresh tokens are kept to notice their reuse. This is more than a month of hourly refreshes. */
const TRIM_GRANT = `delete from oauth_records where kind = $1 and hash in
  (select hash from oauth_records where grant_id = $2 and kind = $1 order by expires_at desc offset 1000)`;

const keyOf = (kind: string, value: string): { kind: string; hash: string } => ({ kind, hash: hash('sha256', value) });
const nothing = async (): Promise<undefined> => undefined;

/** Also for the library's own sessions: with none kept, each request is put to whoever is signed in now. */
const NOT_KEPT: Adapter = {
  upsert: nothing,
  find: nothing,
  findByUid: nothing,
  findByUserCode: nothing,
  consume: nothing,
  destroy: nothing,
  revokeByGrantId: nothing,
};

async function endGrant(used: Used, id: string): Promise<void> {
  const grant = await used.database.unscoped().table(Grants).findOne({ id });
  if (!grant) return;
  if (Provider.ctx?.oidc.route === 'revocation') await revoke(used, grant, `member:${grant.member}`, 'by_app');
  else await revoke(used, grant, 'system', 'reuse');
}

const grantsIn = (used: Used): Adapter => ({
  ...NOT_KEPT,
  async find(jti) {
    const grant = await inForce(used, jti);
    if (!grant) return undefined;
    const { member: accountId, clientId, resource, expiresAt } = grant;
    return {
      jti,
      accountId,
      clientId,
      resources: { [used.http.url + resource]: SCOPE },
      exp: Math.ceil(expiresAt.getTime() / 1000),
    };
  },
  destroy: (id) => endGrant(used, id),
});

function recordsIn(used: Used, kind: string): Adapter {
  const { database, identity } = used;

  async function add(store: Store, record: StoredRecord): Promise<void> {
    await store.table(Records).upsert(record);
    await (record.grantId ? store.query(TRIM_GRANT, [kind, record.grantId]) : store.query(TRIM_UNCLAIMED, [kind]));
  }

  async function addToGrant(id: string, value: string, record: StoredRecord): Promise<void> {
    const grant = await inForce(used, id);
    const isToken = kind === 'AccessToken';
    await database.unscoped().transaction(async (store) => {
      const change = isToken ? { renewedAt: new Date(), expiresAt: after(LIFETIME.idleGrant) } : { id };
      // This locks the grant, so a revocation either comes first or ends what is added here too.
      if (!grant || (await store.table(Grants).update({ id }, change)) === 0)
        throw new errors.InvalidGrant('the grant has ended');
      await add(store, { ...record, grantId: id });
      if (!isToken) return;
      const { owner, name: client, clientId, resource } = grant;
      const terms = { token: value, grant: id, client, resource, scopes: [SCOPE], expiresAt: record.expiresAt };
      await identity.tokens.issue(owner, terms, store);
      await store.table(Records).update(keyOf('Client', clientId), { isUsed: true, expiresAt: after(LIFETIME.idleClient) });
    });
  }

  return {
    ...NOT_KEPT,

    // `jti` is the value itself.
    upsert(value, { jti: _jti, ...payload }, seconds = LIFETIME.unusedClient) {
      const record = { ...keyOf(kind, value), grantId: null, payload, isUsed: false, expiresAt: after(seconds) };
      return payload.grantId ? addToGrant(payload.grantId, value, record) : add(database.unscoped(), record);
    },

    async find(value): Promise<AdapterPayload | undefined> {
      const found = await database
        .unscoped()
        .table(Records)
        .findOne({ ...keyOf(kind, value), ...unexpired() });
      return found && { ...found.payload, jti: value, consumed: found.isUsed };
    },

    /** The library has seen that it is unspent, but another request may have seen the same. */
    async consume(value) {
      const [records, key] = [database.unscoped().table(Records), keyOf(kind, value)];
      if ((await records.update({ ...key, isUsed: false }, { isUsed: true })) === 1) return;
      const spent = await records.findOne(key);
      if (spent) await endGrant(used, spent.grantId!);
      throw new errors.InvalidGrant('it has been used already');
    },

    /** A code or a token goes with its grant, so that a revocation which fails can be tried again. */
    destroy: async (value) =>
      void (await database
        .unscoped()
        .table(Records)
        .delete({ ...keyOf(kind, value), grantId: null })),
  };
}

export const storageOf =
  (used: Used) =>
  (kind: string): Adapter =>
    kind === 'Session' ? NOT_KEPT : kind === 'Grant' ? grantsIn(used) : recordsIn(used, kind);
