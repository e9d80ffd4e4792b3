import { Problem } from 'ffai-agent/sdk';
import type { AuditEvent, Database, EarlierWrite, Journal, Message, Note, SessionState, TurnRecord } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import { store } from './commit.ts';
import { INHERITED, LEASE } from './fragments.ts';
import { outlineOf } from './rows.ts';

const MOST_NOTES = 1000;
const UNIQUE_VIOLATION = '23505';

/** A lease is written again only when a third of it has gone, and never waits for a commit that holds its row. */
const RENEW = `
  with held as (select * from unnest($1::uuid[], $2::uuid[]) as h (session, turn)),
  due as (
    select id from sessions s join held h on s.id = h.session and s.turn = h.turn
    where lease_until < now() + ${LEASE} * 2 / 3 for no key update of s skip locked
  ),
  renewed as (update sessions set lease_until = now() + ${LEASE} where id in (select id from due))
  select h.session, h.turn, case when s.turn = h.turn then 'cancelled' else 'lost' end as why
  from held h left join sessions s on s.id = h.session
  where s.turn is distinct from h.turn or s.cancelled_turn = h.turn`;

const OVERDUE = `
  (select id from sessions where turn is not null and lease_until <= now() limit 100)
  union (select session from requests where state = 'open' and expires_at <= now() limit 100)
  union (
    select session from notes n join sessions s on s.id = n.session
    where wakes and posted_at between now() - interval '8 days' and now() - interval '5 seconds' and s.turn is null
      and not exists (select from requests r where r.session = n.session and state = 'open')
    order by posted_at desc limit 100
  )`;

/** Only a write's intent has a detail. */
const WRITES = `
  with recursive family as (select $1::uuid as id union all select s.id from sessions s join family f on s.parent = f.id)
  select chain, event, detail from events
  where chain = any (array(select id from family)) and not of_org and type = 'tool.intent' and detail is not null order by at, seq`;

export function journalIn(database: Database, chains: Pick<Journal, 'appendToOrg' | 'scan'>): Journal {
  /** Idle sessions, bounded by the characters that they hold. */
  const recent = new LRUCache<string, SessionState>({
    max: 2000,
    ttl: 3_600_000,
    maxSize: 32_000_000,
    sizeCalculation: ({ size }) => size + 1,
  });
  const query = <Row>(sql: string, ...values: unknown[]): Promise<Row[]> => database.unscoped().query<Row>(sql, values);

  return {
    ...chains,
    recall: (id) => recent.get(id),
    status: (id) => outlineOf(database, id),

    async load(id) {
      const outline = await outlineOf(database, id);
      if (!outline) return undefined;
      // Messages are only ever added, so those that are remembered need not be read again.
      const cached = recent.get(id);
      const known =
        cached && !outline.info.erased && cached.head.seq <= outline.head.seq && cached.info.createdAt === outline.info.createdAt
          ? cached
          : { messages: [], size: 0 };
      const sql = 'select body from messages where session = $1 and seq > $2 and seq <= $3 order by seq';
      const rows =
        known.messages.length === outline.messageCount
          ? []
          : await query<{ body: string }>(sql, id, known.messages.length, outline.messageCount);
      const messages = [...known.messages, ...rows.map(({ body }) => JSON.parse(body) as Message)];
      if (messages.length !== outline.messageCount)
        throw new Problem(
          500,
          'session_damaged',
          'Messages of this session are missing from the database. Verify its audit chain.',
        );
      const state = { ...outline, messages, size: rows.reduce((size, { body }) => size + body.length, known.size) };
      if (!state.lease) recent.set(id, state);
      return state;
    },

    async commit(commit) {
      const receipt = await store(database, commit);
      if (commit.after.info.erased) recent.delete(commit.after.info.id);
      else if (commit.turn.end && !receipt.refusal) recent.set(commit.after.info.id, commit.after);
      return receipt;
    },

    async findTurn(session, by) {
      const [column, value] = 'id' in by ? ['id', by.id] : ['idempotency_key', by.key];
      const [row] = await query<{ record: string }>(
        `select record from turns where session = $1 and ${column} = $2`,
        session,
        value,
      );
      return row && (JSON.parse(row.record) as TurnRecord);
    },

    findRequest: async (id) =>
      (await query<{ session: string; state: 'open' }>('select session, state from requests where id = $1', id))[0],

    renew: (turns) =>
      query(
        RENEW,
        [...turns.keys()],
        [...turns.values()].map(({ id }) => id),
      ),

    cancel: async (session, turn) =>
      void (await query('update sessions set cancelled_turn = turn where id = $1 and turn = $2', session, turn)),

    async post(session, note) {
      const posted = await query(
        `with counted as (update sessions set notes = notes + 1 where id = $1 and notes < ${MOST_NOTES} and not erased returning id, org)
         insert into notes (id, session, org, wakes, body) select $2, id, org, $3, $4 from counted returning id`,
        ...[session, note.id, note.wake !== undefined, JSON.stringify(note)],
      ).catch((error: { code?: string }) => (error.code === UNIQUE_VIOLATION ? [note] : Promise.reject(error as Error)));
      if (posted.length === 0)
        throw new Problem(429, 'too_many_notes', `The session has ${MOST_NOTES} unread notes, which is the most it holds.`);
    },

    notes: async (session) =>
      (
        await query<{ body: string }>('select body from notes where session = $1 and body is not null order by position', session)
      ).map(({ body }) => JSON.parse(body) as Note),

    writes: async (session) =>
      (await query<{ chain: string; event: string; detail: string }>(WRITES, session)).map(({ chain, event, detail }) => {
        const { at, payload } = JSON.parse(event) as AuditEvent;
        return { session: chain, call: payload.call as string, tool: payload.tool as string, input: detail, at };
      }),

    inherit: ({ id, org }, writes) =>
      writes.length > 0 ? [{ fragment: INHERITED, values: [id, org, JSON.stringify(writes)] }] : [],

    async inherited(session) {
      const [row] = await query<{ body: string }>('select body from inherited_writes where session = $1', session);
      return JSON.parse(row?.body ?? '[]') as EarlierWrite[];
    },

    overdue: async () => (await query<{ id: string }>(OVERDUE)).map(({ id }) => id),
  };
}
