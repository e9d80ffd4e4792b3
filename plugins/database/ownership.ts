// Exporting and erasing what belongs to an organisation. Tables are found by their `org` column, so that none is forgotten.
import type { Contributions, Database, Points, Store } from 'ffai-agent/sdk';

const ROWS_A_PAGE = 200;

const OWNED = `
  select c.relname::text as name,
    (select array_agg(quote_ident(k.attname) order by array_position(i.indkey::int2[], k.attnum))::text[] from pg_index i
      join pg_attribute k on k.attrelid = c.oid and k.attnum = any (i.indkey) where i.indrelid = c.oid and i.indisprimary) as key
  from pg_class c join pg_attribute a on a.attrelid = c.oid and a.attname = 'org' and a.atttypid = 'uuid'::regtype
  where c.relkind = 'r' and c.relnamespace = current_schema()::regnamespace order by 1`;

type Owned = Points['tables']['spec'] & { name: string; quoted: string; key: string[] | null };

export function ownershipIn(contributions: Contributions, unscoped: Database['unscoped']): Pick<Database, 'exportOrg' | 'erase'> {
  async function owned(store: Store): Promise<Owned[]> {
    const declared = new Map(contributions.list('tables').map(({ name, spec }) => [name, spec]));
    const tables = await store.query<Pick<Owned, 'name' | 'key'>>(OWNED);
    return tables.map((table) => ({ ...table, ...declared.get(table.name), quoted: `"${table.name.replaceAll('"', '""')}"` }));
  }

  return {
    async *exportOrg(org) {
      const store = unscoped();
      for (const { name, quoted, key } of (await owned(store)).filter((table) => !table.private)) {
        // A table with no primary key is read in one go.
        const after =
          key &&
          `and ($2::json is null or (${key.join()}) > (select ${key.join()} from json_populate_record(null::${quoted}, $2)))`;
        const sql = `select to_json(t)::text as row from ${quoted} t where org = $1 ${key ? `${after} order by ${key.join()} limit ${ROWS_A_PAGE}` : 'and $2::json is null'}`;
        for (let last: string | null | undefined = null; last !== undefined;) {
          const rows: { row: string }[] = await store.query(sql, [org, last]);
          yield rows.map(({ row }) => ({ table: name, row: JSON.parse(row) as unknown }));
          last = key ? rows[ROWS_A_PAGE - 1]?.row : undefined;
        }
      }
    },

    async erase({ org, member, session }, transaction) {
      const store = unscoped(transaction);
      const by = session ? 'session' : member ? 'member' : undefined;
      const tables = (await owned(store)).filter(({ erasedWith, outlastsOrg }) => (by ? erasedWith?.includes(by) : !outlastsOrg));
      // One statement, so that foreign keys between the tables are checked only at its end.
      const deletes = tables.map(
        ({ quoted }, index) => `t${index} as (delete from ${quoted} where org = $1 ${by ? `and ${by} = $2` : ''})`,
      );
      if (deletes.length > 0) await store.query(`with ${deletes.join(', ')} select`, by ? [org, session ?? member] : [org]);
    },
  };
}
