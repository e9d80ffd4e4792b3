import { Problem, pageOf, type Database, type Sessions } from 'ffai-agent/sdk';
import { listedOf, type SessionRow } from './rows.ts';

/** It holds the place itself, since the session that stood there may have moved by the next page. */
const CURSOR = /^([tf])_(\d{1,17})_([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$/;
const CHATS = "sessions where member = $1 and kind = 'chat' and not erased";
const MICROS = '(extract(epoch from updated_at) * 1000000)::bigint';

const LIST = `
  select *, concat_ws('_', pinned, ${MICROS}, id) as cursor from ${CHATS}
    and ($2::boolean is null or archived = $2)
    and ($3::uuid is null or (state::json ->> 'folder')::uuid = $3)
    and ($4::uuid[] is null or id = any ($4))
    and ($7::uuid is null or (pinned, ${MICROS}, id) < ($5::text::boolean, $6::text::bigint, $7))
  order by pinned desc, updated_at desc, id desc limit $8`;

const folded = (text: string): string => text.normalize('NFKC').toLowerCase().toUpperCase();

export function listIn(database: Database): Sessions['list'] {
  /** Not in SQL, where letter case depends on the locale that the database was made with. */
  async function titled(member: string, wanted: string): Promise<string[]> {
    const rows = await database.unscoped().query<Pick<SessionRow, 'id' | 'title'>>(`select id, title from ${CHATS}`, [member]);
    return rows.filter(({ title }) => folded(JSON.parse(title ?? '""') as string).includes(wanted)).map(({ id }) => id);
  }

  return async ({ member }, { cursor, limit }, { archived, folder, title } = {}) => {
    const [, pinned, micros, id] = CURSOR.exec(cursor ?? '') ?? [];
    if (cursor && !id) throw new Problem(400, 'invalid_query', 'cursor must be the nextCursor of an earlier page.');
    const ids = title ? await titled(member, folded(title.trim())) : undefined;
    const values = [member, archived, folder, ids, pinned, micros, id, limit + 1].map((value) => value ?? null);
    const rows = await database.unscoped().query<SessionRow & { cursor: string }>(LIST, values);
    const { items, nextCursor } = pageOf(rows, limit, (row) => row.cursor);
    return { items: items.map(listedOf), nextCursor };
  };
}
