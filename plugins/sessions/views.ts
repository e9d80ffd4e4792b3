import { publicRequest, Problem, isUuid, notFound, pageOf } from 'ffai-agent/sdk';
import type { Caller, Database, Message, Sessions, StoredRequest } from 'ffai-agent/sdk';
import { infoOf, outlineOf, type Outline, type SessionRow } from './rows.ts';

/** A page stops growing past 8 MB, so that long messages cannot fill the memory. */
const MESSAGES = `
  select seq, body as text from (
    select *, sum(octet_length(body)) over (order by seq) - octet_length(body) as bytes_before
    from (select seq, body from messages where session = $1 and seq > $2 order by seq limit $3) page
  ) page where bytes_before < 8000000 order by seq`;

const isResult = ({ content }: Message): boolean => content[0]?.type === 'tool_result';

/** Each result is stored alone, as it arrives. Readers expect a reply's results in one message. */
function joinResults(messages: (Message & { seq: number })[]): (Message & { seq: number })[] {
  const joined: (Message & { seq: number })[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last && isResult(last) && isResult(message)) last.content.push(...message.content);
    else joined.push(message);
  }
  return joined;
}

export function viewsOf(database: Database): Sessions {
  async function find({ org, member }: Caller, id: string): Promise<Outline | undefined> {
    if (!isUuid(id)) throw new Problem(400, 'invalid_session_id', 'A session id is a UUID that the client picks.');
    const outline = await outlineOf(database, id);
    if (outline && (outline.info.org !== org || outline.info.member !== member || outline.info.erased)) throw notFound('session');
    return outline;
  }

  async function get(caller: Caller, id: string): Promise<Outline> {
    const outline = await find(caller, id);
    if (!outline) throw notFound('session');
    return outline;
  }

  return {
    checkFree: async (caller, id) => void (await find(caller, id)),

    async get(caller, id) {
      const { info, lease, request } = await get(caller, id);
      return {
        ...info,
        running: lease && { turnId: lease.turn.id, from: lease.turn.from },
        request: request && publicRequest(request),
      };
    },

    async list({ member }, { cursor, limit }) {
      const rows = await database.unscoped().query<SessionRow>(
        `select * from sessions where member = $1 and kind = 'chat' and not erased
           and ($2::uuid is null or (created_at, id) < (select created_at, id from sessions where id = $2 and member = $1))
         order by created_at desc, id desc limit $3`,
        [member, cursor ?? null, limit + 1],
      );
      return pageOf(rows.map(infoOf), limit, ({ id }) => id);
    },

    async messages(caller, id, { cursor, limit }) {
      const { info, messageCount } = await get(caller, id);
      const rows = await database
        .unscoped()
        .query<{ seq: number; text: string }>(MESSAGES, [info.id, Number(cursor ?? 0), limit]);
      const last = rows.at(-1)?.seq ?? messageCount;
      const items = joinResults(rows.map(({ seq, text }) => ({ seq, ...(JSON.parse(text) as Message) })));
      return { items, nextCursor: last < messageCount ? String(last) : null };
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
