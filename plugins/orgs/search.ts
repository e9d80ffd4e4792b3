import { isUuid, type MemberRecord, type RouteRequest } from 'ffai-agent/sdk';
import { Members } from './entities.ts';
import type { Used } from './structure.ts';

/** Text columns keep JSON's escapes. */
const asStored = (text?: string): string | undefined => text && JSON.stringify(text).slice(1, -1);

/** The members that a request's query asks for: a page, and one more. */
export async function findMembers({ database }: Used, { org, query, page }: RouteRequest): Promise<MemberRecord[]> {
  const order = query.sort === 'name' ? 'lower(name), id' : 'id';
  const given = Object.entries({
    'org = ?': org.id,
    'status = ?': query.status,
    'kind = ?': query.kind,
    'department = ?': query.department,
    'email = ?': asStored(query.email?.toLowerCase()),
    "id = any(string_to_array(?, ',')::uuid[])": query.ids?.split(',').filter(isUuid).join(),
    "strpos(lower(name || case kind when 'person' then ' ' || email else '' end), lower(?)) > 0": asStored(query.search?.trim()),
    [order === 'id' ? 'id > ?' : `(${order}) > (select ${order} from members where org = $1 and id = ?)`]: page.cursor,
  }).filter(([, value]) => value !== undefined);
  const where = given.map(([condition], at) => condition.replace('?', () => `$${at + 1}`)).join(' and ');
  const found = await database.unscoped().query<{ id: string }>(
    `select id from members where ${where} order by ${order} limit ${page.limit + 1}`,
    given.map(([, value]) => value),
  );
  const records = await database
    .scoped(org.id)
    .table(Members)
    .find({ id: { $in: found.map(({ id }) => id) } });
  const byId = new Map(records.map((record) => [record.id, record]));
  return found.flatMap(({ id }) => byId.get(id) ?? []);
}
