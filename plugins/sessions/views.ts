import { publicRequest, Problem, isUuid, notFound, pageOf } from 'ffai-agent/sdk';
import type { Caller, Database, Message, SessionView, Sessions, StoredRequest } from 'ffai-agent/sdk';
import { listIn } from './list.ts';
import { listedOf, outlineIn, rowOf, type SessionRow } from './rows.ts';
import { joinResults, numbered, stretchOf } from './transcript.ts';

/** A page stops growing past 8 MB, so that long messages cannot fill the memory. */
const MESSAGES = `
  select seq, body as text from (
    select *, sum(octet_length(body)) over (order by seq) - octet_length(body) as bytes_before
    from (select seq, body from messages where session = $1 and seq > $2 order by seq limit $3) page
  ) page where bytes_before < 8000000 order by seq`;

/** The pattern only spares reading what has no text, such as a tool's result. */
const SAID = `
  select w.n::int, m.seq, m.body
  from unnest($2::uuid[], $3::int[], $4::int[]) with ordinality as w (session, first, last, n)
  join sessions s on s.id = w.session and s.member = $1 and not s.erased
  cross join lateral (
    select seq, body from messages
    where session = w.session and seq between w.first and w.last and body like '%"type":"text"%' order by seq
  ) m order by w.n, m.seq`;

const CHANGE = `
  update sessions set title = coalesce($3, title), pinned = coalesce($4, pinned), archived = coalesce($5, archived)
  where id = $1 and member = $2 and kind = 'chat' and not erased returning id`;

function viewOf(row: SessionRow): SessionView {
  const { lease, request } = outlineIn(row);
  return {
    ...listedOf(row),
    running: lease && { turnId: lease.turn.id, from: lease.turn.from },
    request: request && publicRequest(request),
  };
}

export function viewsOf(database: Database): Sessions {
  async function find({ org, member }: Caller, id: string): Promise<SessionRow | undefined> {
    if (!isUuid(id)) throw new Problem(400, 'invalid_session_id', 'A session id is a UUID that the client picks.');
    const row = await rowOf(database, id);
    if (row && (row.org !== org || row.member !== member || row.erased)) throw notFound('session');
    return row;
  }

  async function get(caller: Caller, id: string): Promise<SessionRow> {
    const row = await find(caller, id);
    if (!row) throw notFound('session');
    return row;
  }

  return {
    checkFree: async (caller, id) => void (await find(caller, id)),
    get: async (caller, id) => viewOf(await get(caller, id)),
    list: listIn(database),

    async change({ member }, id, { title, pinned = null, archived = null }) {
      const values = [id, member, title ? JSON.stringify(title) : null, pinned, archived];
      if (!isUuid(id) || (await database.unscoped().query(CHANGE, values)).length === 0) throw notFound('session');
    },

    async stretch(caller, id, before) {
      const row = await get(caller, id);
      return { session: viewOf(row), ...(await stretchOf(database, outlineIn(row), before)) };
    },

    async messages(caller, id, { cursor, limit }) {
      const { messages: count } = await get(caller, id);
      const rows = await database.unscoped().query<{ seq: number; text: string }>(MESSAGES, [id, Number(cursor ?? 0), limit]);
      const last = rows.at(-1)?.seq ?? count;
      return { items: joinResults(rows.map(numbered)), nextCursor: last < count ? String(last) : null };
    },

    async all({ member }) {
      const rows = await database
        .unscoped()
        .query<Pick<SessionRow, 'id' | 'title' | 'state' | 'messages'> & { updated_at: string }>(
          `select id, title, state, messages, updated_at from sessions
           where member = $1 and kind = 'chat' and not erased order by updated_at desc, id`,
          [member],
        );
      return rows.map(({ id, title, state, messages, updated_at }) => ({
        id,
        title: JSON.parse(title ?? '""') as string,
        folder: (JSON.parse(state) as { folder?: string }).folder,
        messageCount: messages,
        updatedAt: new Date(updated_at).toISOString(),
      }));
    },

    async said({ member }, stretches) {
      const columns = (['session', 'from', 'to'] as const).map((field) => stretches.map((stretch) => stretch[field]));
      const rows = await database.unscoped().query<{ n: number; seq: number; body: string }>(SAID, [member, ...columns]);
      const said: Awaited<ReturnType<Sessions['said']>> = stretches.map(() => []);
      for (const { n, seq, body } of rows) {
        const { role, kind, at, content } = JSON.parse(body) as Message;
        const text = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
        if (text && (role === 'assistant' || !kind)) said[n - 1]!.push({ seq, role, at, text });
      }
      return said;
    },

    async requests({ member }, { cursor, limit }) {
      const rows = await database.unscoped().query<{ body: string }>(
        `select body from requests where member = $1 and state = 'open' and in_inbox and expires_at > now()
           and ($2::uuid is null or (created_at, id) > (select created_at, id from requests where id = $2 and member = $1))
         order by created_at, id limit $3`,
        [member, cursor ?? null, limit + 1],
      );
      return pageOf(
        rows.map(({ body }) => publicRequest(JSON.parse(body) as StoredRequest)),
        limit,
        ({ id }) => id,
      );
    },

    async sessionOf({ member }, id) {
      const sql = 'select session from requests where id = $1 and member = $2 and in_inbox';
      const [row] = isUuid(id) ? await database.unscoped().query<{ session: string }>(sql, [id, member]) : [];
      if (!row) throw notFound('request');
      return row.session;
    },
  };
}
