// The rows that audit chains are made of.
import type { ChainHead, ChainId, Database, Journal, StoredMessage } from 'ffai-agent/sdk';

/** A page stops growing past this, so that long messages cannot fill the memory. */
const PAGE_BYTES = 8_000_000;

const EXTENT: Record<ChainId['kind'], string> = {
  session: `select (select events from sessions where id = $1) as seq, (select encode(mac, 'hex') from sessions where id = $1) as mac,
    (select max(seq) from session_events where session = $1) as events, (select max(seq) from messages where session = $1) as messages`,
  org: `select (select events from org_chains where org = $1) as seq, (select encode(mac, 'hex') from org_chains where org = $1) as mac,
    (select max(seq) from org_events where org = $1) as events, 0 as messages`,
};

const EVENTS: Record<ChainId['kind'], string> = {
  session:
    "select seq, encode(mac, 'hex') as mac, event, salt, detail from session_events where session = $1 and seq > $2 order by seq limit $3",
  org: "select seq, encode(mac, 'hex') as mac, event from org_events where org = $1 and seq > $2 order by seq limit $3",
};

const ZEROS = '0'.repeat(64);

export const chainsIn = (database: Database): Pick<Journal, 'appendToOrg' | 'extent' | 'events' | 'messages'> => ({
  appendToOrg: (org, seal, transaction) =>
    database.unscoped(transaction).transaction(async (store) => {
      const [head] = await store.query<ChainHead>(
        `insert into org_chains as c values ($1, 0, decode($2, 'hex')) on conflict (org) do update set events = c.events
         returning events as seq, encode(mac, 'hex') as mac`,
        [org, ZEROS],
      );
      const { seq, mac, json } = seal(head!);
      await store.query(
        `with event as (insert into org_events (org, seq, mac, event) values ($1, $2, decode($3, 'hex'), $4))
         update org_chains set events = $2, mac = decode($3, 'hex') where org = $1`,
        [org, seq, mac, json],
      );
    }),

  async extent({ kind, id }) {
    const [row] = await database
      .unscoped()
      .query<{ seq: number | null; mac: string | null; events: number | null; messages: number | null }>(EXTENT[kind], [id]);
    return { head: { seq: row!.seq ?? 0, mac: row!.mac ?? ZEROS }, lastEvent: row!.events ?? 0, lastMessage: row!.messages ?? 0 };
  },

  async events({ kind, id }, after, limit) {
    type Row = ChainHead & { event: string; salt?: string | null; detail?: string | null };
    const rows = await database.unscoped().query<Row>(EVENTS[kind], [id, after, limit]);
    return rows.map(({ seq, mac, event, salt, detail }) => ({
      seq,
      mac,
      json: event,
      detail: typeof detail === 'string' ? { salt: salt ?? '', text: detail } : undefined,
    }));
  },

  messages: (session, after, limit) =>
    database.unscoped().query<StoredMessage>(
      `select seq, salt, body as text from (
         select *, sum(octet_length(body)) over (order by seq) - octet_length(body) as bytes_before
         from (select seq, salt, body from messages where session = $1 and seq > $2 order by seq limit $3) page
       ) page where bytes_before < ${PAGE_BYTES} order by seq`,
      [session, after, limit],
    ),
});
