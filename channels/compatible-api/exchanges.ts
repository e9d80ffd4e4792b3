// What any replica needs to know a conversation or a retry when it sees one.
import { hash, randomUUID } from 'node:crypto';
import type { Ask, Caller, Database } from 'ffai-agent/sdk';

/** How a session stood after a reply. */
export interface Thread {
  /** The digest of the client's instructions. */
  readonly instructions: string;
  /** A compaction may have shortened them. */
  readonly isCompacted: boolean;
  /** The client got less of the reply than the session holds. */
  readonly isCut: boolean;
  /** What the reply said that it waits for. No other request can be answered. */
  readonly request?: { readonly id: string; readonly kind: Ask['kind'] };
}

export interface Exchange {
  readonly id: string;
  readonly session: string;
  readonly turn: string | null;
  readonly at: string;
  readonly fingerprint: string;
  readonly hasEnded: boolean;
}

export interface Claim {
  readonly id: string;
  readonly session: string;
  readonly conversation: string;
  readonly thread: Thread;
}

const COLUMNS = 'id, session, turn, at, fingerprint, has_ended as "hasEnded"';

/** A reply can be gone on from once, so twins never share a session. One that waits is unique, whatever the instructions. */
const CLAIM = `
  with found as (
    select id, session, conversation, thread from compatible_exchanges
    where member = $1 and conversation = $3 and (thread ->> 'instructions' = $4 or thread -> 'request' is not null)
    order by at desc limit 1 for update skip locked
  ), taken as (update compatible_exchanges set conversation = null where id = (select id from found)
  ), moved as (update compatible_exchanges e set session = found.session from found where e.id = $2)
  select * from found`;

export class Exchanges {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  #query<Row>(sql: string, ...values: unknown[]): Promise<Row[]> {
    return this.#database.unscoped().query<Row>(sql, values);
  }

  /** With the id of a session that does not exist yet. Nothing if the key has been used. */
  async open({ org, member }: Caller, fingerprint: string, key: string | undefined): Promise<Exchange | undefined> {
    const sql = `insert into compatible_exchanges (id, org, member, session, at, fingerprint, idempotency_key)
      values ($1, $2, $3, $4, $5, $6, $7) on conflict do nothing returning ${COLUMNS}`;
    // By the clock that the turn's audit events will have.
    const at = new Date().toISOString();
    return (
      await this.#query<Exchange>(sql, randomUUID(), org, member, randomUUID(), at, fingerprint, key ? hash('sha256', key) : null)
    )[0];
  }

  async withKey({ member }: Caller, key: string): Promise<Exchange | undefined> {
    const sql = `select ${COLUMNS} from compatible_exchanges where member = $1 and idempotency_key = $2`;
    return (await this.#query<Exchange>(sql, member, hash('sha256', key)))[0];
  }

  /** The latest of the past hour, which outlasts the SDKs' time-outs and retries together. */
  alike({ member }: Caller, fingerprint: string): Promise<Exchange[]> {
    const sql = `select ${COLUMNS} from compatible_exchanges
      where member = $1 and fingerprint = $2 and at > now() - interval '1 hour' order by at desc limit 100`;
    return this.#query(sql, member, fingerprint);
  }

  /** Moves an exchange to the session in which this conversation was answered last. */
  async claim({ member }: Caller, id: string, conversation: string, instructions: string): Promise<Claim | undefined> {
    return (await this.#query<Claim>(CLAIM, member, id, conversation, instructions))[0];
  }

  /** For an exchange whose turn was refused. */
  async undo(id: string, claim: Claim | undefined): Promise<void> {
    const sql = `with gone as (delete from compatible_exchanges where id = $1)
      update compatible_exchanges set conversation = $3 where id = $2`;
    await this.#query(sql, id, claim?.id ?? null, claim?.conversation ?? null);
  }

  async setTurn(id: string, turn: string): Promise<void> {
    await this.#query('update compatible_exchanges set turn = $2 where id = $1', id, turn);
  }

  async end(id: string, conversation: string, thread: Thread): Promise<void> {
    const sql = 'update compatible_exchanges set has_ended = true, conversation = $2, thread = $3::text::jsonb where id = $1';
    await this.#query(sql, id, conversation, JSON.stringify(thread));
  }

  async expire(): Promise<void> {
    await this.#query(`delete from compatible_exchanges
      where at < now() - interval '30 days' or (conversation is null and at < now() - interval '1 day')`);
  }
}
