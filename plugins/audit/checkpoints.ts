import { createPrivateKey, createPublicKey, sign, type KeyObject } from 'node:crypto';
import { GENESIS, Problem, canonical, chainName, linkHash, resolveConfig } from 'ffai-agent/sdk';
import type { AuditEvent, ChainEnd, Checkpoint, Services, Store, TrailSource } from 'ffai-agent/sdk';

export type Used = Pick<
  Services,
  | 'database'
  | 'snapshots'
  | 'trail'
  | 'journal'
  | 'sessions'
  | 'audit'
  | 'keys'
  | 'jobs'
  | 'orgs'
  | 'secrets'
  | 'settings'
  | 'notify'
  | 'turns'
  | 'verifier'
  | 'vault'
  | 'log'
>;

const HEADS_A_CHECKPOINT = 1000;
const CHECKPOINTS_A_PAGE = 20;
/** What stands before the 32 bytes of an Ed25519 private key in PKCS #8. */
const PKCS8 = Buffer.from('302e020100300506032b657004220420', 'hex');

export class Checkpoints {
  readonly #used: Used;

  constructor(used: Used) {
    this.#used = used;
  }

  /** One for each root key, retired ones included. */
  publicKeys(): { rootKey: string; publicKey: string; current: boolean }[] {
    const { keys } = this.#used;
    return keys.ids().map((rootKey) => ({
      rootKey,
      publicKey: createPublicKey(this.#key(rootKey)).export({ format: 'jwk' }).x!,
      current: rootKey === keys.id,
    }));
  }

  /** Signs the chains that have grown, and returns the latest checkpoint. */
  async cut(org: string): Promise<Checkpoint | undefined> {
    const { database, jobs, orgs, settings, vault } = this.#used;
    // During a rotation, a replica with only the old key could not check what the others have sealed.
    if (!(await vault.holdsLatestKey()))
      throw new Problem(503, 'key_not_held', 'This replica has yet to be given the new root key. Try again.');
    const state = await orgs.get(org);
    let latest: Checkpoint | undefined;
    for (let isFull = true; isFull;) {
      await jobs.after(database.unscoped(), async (store) => {
        await store.query('select pg_advisory_xact_lock(2, hashtext($1))', [org]);
        [latest] = await this.page(org, { limit: 1 }, store);
        const ends = await this.#used.trail.takeUnsigned(org, HEADS_A_CHECKPOINT, store);
        isFull = ends.length >= HEADS_A_CHECKPOINT;
        if (ends.length === 0) return [];
        latest = this.#signed(org, latest, ends);
        await store.query('insert into checkpoints values ($1, $2, $3)', [org, latest.n, canonical(latest)]);
        return state && settings.plugin.configFor(state).checkpointUrl ? [{ name: 'deliver', data: { org, n: latest.n } }] : [];
      });
    }
    return latest;
  }

  async deliver(id: string, n: number): Promise<void> {
    const { orgs, secrets, settings, notify } = this.#used;
    const [org, [checkpoint]] = [await orgs.get(id), await this.page(id, { cursor: String(n + 1), limit: 1 })];
    if (!org || !checkpoint) return;
    const { checkpointUrl: url, checkpointSecret: secret } = resolveConfig<Record<string, string>>(
      settings.plugin.configFor(org),
      await secrets.of(id),
    );
    if (url) await notify.webhook({ url, secret }, `${id}-${checkpoint.n}`, checkpoint);
  }

  /** Newest first. */
  async page(
    org: string,
    { cursor, limit }: { cursor?: string; limit: number },
    store: Store = this.#used.database.unscoped(),
  ): Promise<Checkpoint[]> {
    const sql = 'select body from checkpoints where org = $1 and ($2::int is null or n < $2) order by n desc limit $3';
    return (await store.query<{ body: string }>(sql, [org, cursor ?? null, limit])).map(
      ({ body }) => JSON.parse(body) as Checkpoint,
    );
  }

  /** Oldest first. A row that is no longer JSON is given as a checkpoint that no signature matches. */
  async *all(org: string, from = 0): AsyncGenerator<Checkpoint> {
    const sql = `select n, body from checkpoints where org = $1 and n > $2 order by n limit ${CHECKPOINTS_A_PAGE}`;
    for (let after: number | undefined = from; after !== undefined;) {
      const rows: { n: number; body: string }[] = await this.#used.database.unscoped().query(sql, [org, after]);
      for (const { n, body } of rows) yield { n, heads: [], ...parsed(body) } as unknown as Checkpoint;
      after = rows[CHECKPOINTS_A_PAGE - 1]?.n;
    }
  }

  sourceOf(org: string): TrailSource {
    const { trail, journal, audit } = this.#used;
    return {
      checkpoints: (after) => this.all(org, after),
      chains: trail.scanOrg(org),
      ownChain: () => journal.scan({ kind: 'org', id: org }),
      checkSeal: audit.checkSeal,
      publicKeys: this.publicKeys().map(({ publicKey }) => publicKey),
    };
  }

  #key(rootKey: string): KeyObject {
    return createPrivateKey({
      key: Buffer.concat([PKCS8, this.#used.keys.derive('checkpoints', rootKey)]),
      format: 'der',
      type: 'pkcs8',
    });
  }

  /** A sound seal on the last event vouches for the whole chain, since each event holds the hash of the one before. */
  #hashOf({ chain, seq, last, previousMac = GENESIS.mac }: ChainEnd): string | null {
    const event = parsed(last?.json ?? '') as Partial<AuditEvent>;
    const isSound =
      last &&
      event.chain === chainName(chain) &&
      event.seq === seq &&
      !this.#used.audit.checkSeal(previousMac, last, String(event.key));
    if (!isSound) this.#used.log.error({ chain: chainName(chain), seq }, "An audit chain's last event does not match its seal.");
    return isSound ? linkHash(last.json) : null;
  }

  #signed(org: string, before: Checkpoint | undefined, ends: readonly ChainEnd[]): Checkpoint {
    const heads = ends.map((end): Checkpoint['heads'][number] => [chainName(end.chain), end.seq, this.#hashOf(end)]);
    const { publicKey } = this.publicKeys().find(({ current }) => current)!;
    const body = {
      org,
      n: (before?.n ?? 0) + 1,
      at: new Date().toISOString(),
      previous: before ? linkHash(canonical(before)) : '',
      heads,
      publicKey,
    };
    return { ...body, signature: sign(null, Buffer.from(canonical(body)), this.#key(this.#used.keys.id)).toString('base64url') };
  }
}

export function parsed(json: string): object {
  try {
    return Object(JSON.parse(json)) as object;
  } catch {
    return {};
  }
}
