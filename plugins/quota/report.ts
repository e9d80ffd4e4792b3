import { Problem, pageOf, type Handlers, type JsonObject, type RouteRequest } from 'ffai-agent/sdk';
import type { Used } from './budget.ts';

const OF_MODELS = {
  calls: 'calls',
  input: 'input',
  output: 'output',
  cacheRead: 'cache_read',
  cacheWrite: 'cache_write',
  costUsd: 'usd',
};
const OF_TOOLS = { calls: 'calls', failures: 'failures' };
const CSV_ROWS_AT_ONCE = 50_000;

export function reportRoutes({ database, directory }: Used): Handlers['routes'] {
  async function report(request: RouteRequest, member: string | undefined): Promise<unknown> {
    const { org, query } = request;
    // The route's schema allows only the four names here.
    const by = [...new Set(query.by?.split(','))];
    if (by.includes('tool') && by.includes('model'))
      throw new Problem(400, 'invalid_query', 'Usage can be grouped by model or by tool, but not by both.');
    const [table, sums] = by.includes('tool') ? ['tool_usage', OF_TOOLS] : ['model_usage', OF_MODELS];
    const columns = [
      ...by.map((name) => `${name}::text as "${name}"`),
      ...Object.entries(sums).map(([name, column]) => `coalesce(sum(${column}), 0)::float8 as "${name}"`),
    ];
    const grouping =
      by.length > 0 ? `group by ${by.map((name) => `u.${name}`).join()} order by ${by.map((name) => `u.${name}`).join()}` : '';
    const sql = `select ${columns.join()} from ${table} u where org = $1 and day >= $2 and day <= $3 and ($4::uuid is null or member = $4) ${grouping} offset $5 limit $6`;
    const from = query.from ?? `${(query.to ?? new Date().toISOString()).slice(0, 7)}-01`;

    async function read(offset: number, limit: number): Promise<JsonObject[]> {
      const rows = await database
        .unscoped()
        .query<JsonObject>(sql, [org.id, from, query.to ?? '9999-12-31', member ?? null, offset, limit]);
      if (!by.includes('member')) return rows;
      const members = await directory.members(org.id, { id: { $in: [...new Set(rows.map((row) => row.member as string))] } });
      const known = new Map(members.map(({ id, name, email }) => [id, { name, email }]));
      return rows.map((row) => ({ ...row, ...known.get(row.member as string) }));
    }

    async function* everyRow(): AsyncGenerator<JsonObject> {
      for (let offset = 0, rows; !rows || rows.length === CSV_ROWS_AT_ONCE; offset += CSV_ROWS_AT_ONCE)
        yield* (rows = await read(offset, CSV_ROWS_AT_ONCE));
    }

    if (query.format === 'csv')
      return request.downloadCsv(
        'usage.csv',
        [...by, ...(by.includes('member') ? ['name', 'email'] : []), ...Object.keys(sums)],
        everyRow(),
      );
    const { cursor = '0', limit } = request.page;
    return pageOf(await read(Number(cursor), limit + 1), limit, () => Number(cursor) + limit);
  }

  return {
    usage: (request) => report(request, request.query.member),
    myUsage: (request) => report(request, request.caller.member),
  };
}
