import { Problem, definePlugin, type CallContext, type KeyValues } from 'ffai-agent/sdk';

const MOST_VALUE_CHARS = 256 * 1024;
const MOST_CHARS = 50 * 1024 * 1024;
/** What a row costs beside its text, so that empty values count too. */
const ROW_CHARS = 100;

function checked(key: unknown, least = 1): string {
  if (typeof key === 'string' && key.length >= least && key.length <= 256 && !/[\0\p{Cs}]/u.test(key)) return key;
  throw new Problem(400, 'invalid_key', 'A key is text of 1 to 256 characters.');
}

export default definePlugin<'database'>(({ database }) => {
  function storeFor(plugin: string): KeyValues {
    const put = ({ org }: CallContext, key: string, text: string | undefined): Promise<void> =>
      database.unscoped().transaction(async (store) => {
        const ids = [org.id, plugin];
        // The total's row is locked first, so that its sum stays right.
        const [total] = await store.query<{ size: string }>(
          'insert into stored_sizes as s values ($1, $2, 0) on conflict (org, plugin) do update set size = s.size returning size',
          ids,
        );
        const [old] = await store.query<{ size: number }>(
          `delete from stored_values where org = $1 and plugin = $2 and key = $3 returning octet_length(key || value) + ${ROW_CHARS} as size`,
          [...ids, key],
        );
        const size =
          Number(total!.size) - (old?.size ?? 0) + (text === undefined ? 0 : Buffer.byteLength(key + text) + ROW_CHARS);
        if (size > MOST_CHARS) throw new Problem(409, 'store_full', "A plugin's store holds 50 MB for each organisation.");
        if (text !== undefined) await store.query('insert into stored_values values ($1, $2, $3, $4)', [...ids, key, text]);
        await store.query('update stored_sizes set size = $3 where org = $1 and plugin = $2', [...ids, size]);
      });

    return {
      async get<T>({ org }: CallContext, key: string) {
        const [row] = await database
          .unscoped()
          .query<{ value: string }>('select value from stored_values where org = $1 and plugin = $2 and key = $3', [
            org.id,
            plugin,
            checked(key),
          ]);
        return row && (JSON.parse(row.value) as T);
      },
      async set(call, key, value) {
        const text = JSON.stringify(value) ?? 'null';
        if (text.length > MOST_VALUE_CHARS)
          throw new Problem(413, 'value_too_large', 'A stored value has at most 256 KB of JSON.');
        await put(call, checked(key), text);
      },
      delete: async (call, key) => put(call, checked(key), undefined),
      async keys({ org }, prefix, after) {
        const sql =
          'select key from stored_values where org = $1 and plugin = $2 and key >= $3 and starts_with(key, $3) and key > $4 order by key limit 1000';
        return (
          await database
            .unscoped()
            .query<{ key: string }>(sql, [org.id, plugin, checked(prefix ?? '', 0), checked(after ?? '', 0)])
        ).map(({ key }) => key);
      },
    };
  }

  return { services: { store: (consumer) => storeFor(consumer!.id) } };
});
