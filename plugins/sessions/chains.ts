// Reading chains from their start, and adding to an organisation's.
import { GENESIS } from 'ffai-agent/sdk';
import type { ChainHead, ChainId, ChainPages, ChainStart, Database, Journal, StoredEvent } from 'ffai-agent/sdk';
import { EVENT, eventValues } from './fragments.ts';

const EVENTS_A_PAGE = 2000;
const SESSIONS_A_PAGE = 1000;

export const EVENT_COLUMNS = "e.seq, encode(e.mac, 'hex') as mac, e.event, e.salt, e.detail";

export interface EventRow {
  seq: number;
  mac: string;
  event: string;
  salt: string | null;
  detail: string | null;
  facets?: string;
  digest?: string | null;
}

export const eventOf = ({ seq, mac, event, salt, detail, facets, digest }: EventRow): StoredEvent => ({
  seq,
  mac,
  json: event,
  detail: detail === null ? undefined : { salt: salt ?? '', text: detail },
  facets,
  messageDigest: digest,
});

/** The database hashes each message where it lies, so that a long one costs the server no memory. */
const SCAN = `
  select e.chain, ${EVENT_COLUMNS}, array_to_string(array[e.org::text, e.at::text, e.member::text, e.type, e.tool, e.verdict, e.risk, e.message::text], chr(31), '') as facets,
    case when e.message is not null then
      (select encode(sha256(convert_to(m.salt || m.body, 'UTF8')), 'hex') from messages m where m.session = e.chain and m.seq = e.message)
    end as digest
  from unnest($1::uuid[], $2::int[], $3::int[]) with ordinality c (id, after, most, n)
  cross join lateral (select * from events where chain = c.id and of_org = $4 and seq > c.after order by seq limit c.most) e
  order by c.n, e.seq`;

const SESSION_HEADS = `select id, org, member, unsigned, events as seq, encode(mac, 'hex') as mac,
  (select greatest(max(seq), count(*))::int from messages where session = s.id) as messages from sessions s`;

/** A search would find these, so verification must too. */
const STRAYS = `select distinct chain as id, of_org, org, 0 as seq, '' as mac from events e where org = $1
  and not (of_org and chain = org) and not exists (select from sessions s where s.id = e.chain and s.org = e.org and not e.of_org) limit 100`;

interface HeadRow {
  id: string;
  org: string;
  seq: number;
  mac: string;
  messages?: number | null;
  member?: string;
  unsigned?: boolean;
}

export function chainsIn(database: Database): Pick<Journal, 'appendToOrg' | 'scan'> & { scanOrg(org: string): ChainPages } {
  const query = <Row>(sql: string, ...values: unknown[]): Promise<Row[]> => database.unscoped().query<Row>(sql, values);

  /** Short chains share a query. Each is asked for one event more than its head has, and is read on if that comes. */
  async function* walk(kind: ChainId['kind'], heads: HeadRow[]): ChainPages {
    const read = (ids: string[], after: number[], most: number[]): Promise<(EventRow & { chain: string })[]> =>
      query(SCAN, ids, after, most, kind === 'org');
    const mostOf = ({ seq }: HeadRow): number => Math.min(Math.max(seq, 0) + 1, EVENTS_A_PAGE);
    while (heads.length > 0) {
      let room = EVENTS_A_PAGE;
      const beyond = heads.findIndex((head) => (room -= mostOf(head)) < 0);
      const group = heads.splice(0, beyond < 0 ? heads.length : beyond);
      const rows = await read(
        group.map(({ id }) => id),
        group.map(() => -(2 ** 31)),
        group.map(mostOf),
      );
      let page: (ChainStart | StoredEvent)[] = [];
      let next = 0;
      for (const head of group) {
        page.push({
          chain: { kind, id: head.id },
          org: head.org,
          head,
          lastMessage: head.messages ?? 0,
          member: head.member,
          isMarkedSigned: head.unsigned === false,
        });
        const first = next;
        while (rows[next]?.chain === head.id) page.push(eventOf(rows[next++]!));
        for (let last = next - first === mostOf(head) ? rows[next - 1] : undefined; last;) {
          yield page;
          const more = await read([head.id], [last.seq], [EVENTS_A_PAGE]);
          [page, last] = [more.map(eventOf), more[EVENTS_A_PAGE - 1]];
        }
      }
      yield page;
    }
  }

  async function* scan({ kind, id }: ChainId): ChainPages {
    const sql =
      kind === 'org'
        ? "select org as id, org, unsigned, events as seq, encode(mac, 'hex') as mac from org_chains where org = $1"
        : `${SESSION_HEADS} where id = $1`;
    const [head = { ...GENESIS, id, org: id }] = await query<HeadRow>(sql, id);
    yield* walk(kind, [head]);
  }

  return {
    scan,

    async *scanOrg(org) {
      yield* scan({ kind: 'org', id: org });
      for (let after: string | null | undefined = null; after !== undefined;) {
        const heads: HeadRow[] = await query(
          `${SESSION_HEADS} where org = $1 and ($2::uuid is null or id > $2) order by id limit ${SESSIONS_A_PAGE}`,
          org,
          after,
        );
        after = heads[SESSIONS_A_PAGE - 1]?.id;
        yield* walk('session', heads);
      }
      for (const stray of await query<HeadRow & { of_org: boolean }>(STRAYS, org))
        yield* walk(stray.of_org ? 'org' : 'session', [stray]);
    },

    appendToOrg: (org, seal, transaction) =>
      database.unscoped(transaction).transaction(async (store) => {
        const [head] = await store.query<ChainHead>(
          `insert into org_chains as c values ($1, 0, decode($2, 'hex'), '', true) on conflict (org) do update set unsigned = true
           returning events as seq, encode(mac, 'hex') as mac, hash`,
          [org, GENESIS.mac],
        );
        const events = seal(head!);
        const { seq, mac, hash } = events.at(-1)!;
        await store.write(events.map((event) => ({ fragment: EVENT, values: eventValues(true, org, event) })));
        await store.query("update org_chains set events = $2, mac = decode($3, 'hex'), hash = $4 where org = $1", [
          org,
          seq,
          mac,
          hash,
        ]);
      }),
  };
}
