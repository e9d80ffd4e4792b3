// Envelope encryption: a secret is sealed by its organisation's own key, and that by a key derived from a root key.
import { randomBytes } from 'node:crypto';
import { Problem, SECRET_REFERENCE, seal, unseal } from 'ffai-agent/sdk';
import type { Actor, Services, Store } from 'ffai-agent/sdk';
import { DataKeys, PrivateValues, Secrets, type DataKey } from './entities.ts';

const MOST_SECRETS = 1000;
const MOST_SEALED_CHARS = 1_500_000;

export type Used = Pick<Services, 'database' | 'snapshots' | 'keys' | 'audit' | 'settings' | 'redaction'>;

export class Envelope {
  readonly #used: Used;

  constructor(used: Used) {
    this.#used = used;
  }

  /** One statement, so that the secrets and their key are of the same instant. */
  readonly read = async (
    org: string,
    _version?: number,
    store: Store = this.#used.database.unscoped(),
  ): Promise<ReadonlyMap<string, string>> => {
    type Row = { name: string; value: string | null; variable: string | null } & DataKey;
    const sql =
      'select s.name, s.sealed as value, s.variable, k.org, k.root_key as "rootKey", k.sealed from secrets s left join data_keys k using (org) where s.org = $1';
    const rows = await this.#used.database.unscoped(store).query<Row>(sql, [org]);
    let key: Buffer | undefined;
    const valueOf = (row: Row): string | undefined =>
      row.value
        ? (JSON.parse(unseal((key ??= this.#open(row)), row.name, row.value).toString()) as string)
        : this.#used.settings.env[row.variable!];
    return new Map(
      rows.map((row) => [row.name, valueOf(row)] as const).filter((entry): entry is [string, string] => entry[1] !== undefined),
    );
  };

  /** Call it inside a change to the organisation. */
  async put(
    org: string,
    name: string,
    source: { value?: string; variable?: string },
    actor: Actor,
    transaction: Store,
  ): Promise<string> {
    const { value, variable = null } = source;
    if (!/^[\w.-]{1,128}$/.test(name))
      throw new Problem(400, 'invalid_name', "A secret's name is up to 128 letters, digits, dots, hyphens and underscores.");
    if (value !== undefined && (value.length < 8 || value.length > 16_384)) {
      throw new Problem(
        400,
        'invalid_secret',
        `The secret ${name} must have 8 to 16,384 characters. A shorter one could not be told from ordinary text, so it could not be redacted.`,
      );
    }
    const store = this.#used.database.unscoped(transaction);
    await store.query('select pg_advisory_xact_lock(3, hashtext($1))', [org]);
    const stored = await store.table(DataKeys).findOne({ org });
    const sealed =
      value === undefined
        ? null
        : seal(stored ? this.#open(stored) : await this.#newKey(org, store), name, Buffer.from(JSON.stringify(value)));
    await store.table(Secrets).upsert({ org, name, sealed, variable, updatedAt: new Date() });
    const [full] = await store.query('select from secrets where org = $1 having count(*) > $2 or sum(length(sealed)) > $3', [
      org,
      MOST_SECRETS,
      MOST_SEALED_CHARS,
    ]);
    if (full) throw new Problem(409, 'vault_full', `An organisation holds at most ${MOST_SECRETS} secrets, and 1 MB of them.`);
    await this.#used.audit.append(
      { org, actor, type: 'secret.saved', payload: { name, variable: variable ?? undefined } },
      transaction,
    );
    return SECRET_REFERENCE + name;
  }

  async keepPrivate(org: string, label: string, value: unknown, transaction: Store): Promise<void> {
    const store = this.#used.database.unscoped(transaction);
    if (value === undefined) return void (await store.table(PrivateValues).delete({ org, label }));
    // So that the key cannot be made twice, or replaced, before this commits.
    await store.query('select pg_advisory_xact_lock(3, hashtext($1))', [org]);
    const stored = await store.table(DataKeys).findOne({ org });
    await store.table(PrivateValues).upsert({
      org,
      label,
      sealed: seal(stored ? this.#open(stored) : await this.#newKey(org, store), label, Buffer.from(JSON.stringify(value))),
    });
  }

  async readPrivate<T>(org: string, label: string, transaction?: Store): Promise<T | undefined> {
    const sql =
      'select v.sealed as value, k.org, k.root_key as "rootKey", k.sealed from private_values v join data_keys k using (org) where org = $1 and label = $2';
    const [row] = await this.#used.database.unscoped(transaction).query<DataKey & { value: string }>(sql, [org, label]);
    return row && (JSON.parse(unseal(this.#open(row), label, row.value).toString()) as T);
  }

  /** Gives each organisation whose key was sealed under a retired root key a new one, since the old may be known. */
  async renewKeys(): Promise<void> {
    const { database, snapshots, audit, keys } = this.#used;
    const stale = await database
      .unscoped()
      .query<DataKey>('select org from data_keys k join root_keys r on r.id = k.root_key where r.retired');
    for (const { org } of stale) {
      await snapshots.change(org, database.unscoped(), async (store) => {
        await store.query('select pg_advisory_xact_lock(3, hashtext($1))', [org]);
        const [secrets, before] = [
          await this.read(org, undefined, store),
          this.#open((await store.table(DataKeys).findOne({ org }))!),
        ];
        const key = await this.#newKey(org, store);
        for (const { label, sealed } of await store.table(PrivateValues).find({ org }))
          await store.table(PrivateValues).update({ org, label }, { sealed: seal(key, label, unseal(before, label, sealed)) });
        for (const [name, value] of secrets)
          await store
            .table(Secrets)
            .update({ org, name, variable: null }, { sealed: seal(key, name, Buffer.from(JSON.stringify(value))) });
        await audit.append({ org, actor: 'system', type: 'vault.rekeyed', payload: { root: keys.id } }, store);
      });
    }
  }

  #open({ org, rootKey, sealed }: DataKey): Buffer {
    return unseal(this.#used.keys.derive('data keys', rootKey), org, sealed);
  }

  /** During a rotation it is sealed under the previous root key, which every replica still holds. */
  async #newKey(org: string, store: Store): Promise<Buffer> {
    const { keys } = this.#used;
    const [previous] = await store.query<{ id: string }>('select id from root_keys where id = $1 and not retired', [
      keys.previousId ?? '',
    ]);
    const [key, rootKey] = [randomBytes(32), previous?.id ?? keys.id];
    await store.table(DataKeys).upsert({ org, rootKey, sealed: seal(keys.derive('data keys', rootKey), org, key) });
    return key;
  }
}
