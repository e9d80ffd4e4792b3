import { definePlugin, type Fragment } from 'ffai-agent/sdk';
import { prices } from './prices.ts';

const TURNS_A_MEMBER = 8;

/** In the order of its key, so that two replicas lock the rows in the same order. */
const USAGE: Fragment = {
  name: 'usage',
  columns: {
    org: 'uuid',
    member: 'uuid',
    model: 'text',
    input: 'bigint',
    output: 'bigint',
    cache_read: 'bigint',
    cache_write: 'bigint',
    cost_usd: 'numeric',
  },
  write: `
    insert into usage as u (org, day, member, model, calls, input, output, cache_read, cache_write, cost_usd)
    select org, (now() at time zone 'UTC')::date, member, model, count(*), sum(input), sum(output), sum(cache_read), sum(cache_write), sum(cost_usd)
    from $rows r group by org, member, model order by org, member, model
    on conflict (org, day, member, model) do update set calls = u.calls + excluded.calls, input = u.input + excluded.input,
      output = u.output + excluded.output, cache_read = u.cache_read + excluded.cache_read,
      cache_write = u.cache_write + excluded.cache_write, cost_usd = u.cost_usd + excluded.cost_usd`,
};

const THIS_MONTH = `
  select coalesce(sum(calls), 0)::float8 as calls, coalesce(sum(input), 0)::float8 as input, coalesce(sum(output), 0)::float8 as output,
    coalesce(sum(cache_read), 0)::float8 as "cacheRead", coalesce(sum(cache_write), 0)::float8 as "cacheWrite",
    coalesce(sum(cost_usd), 0)::float8 as "costUsd"
  from usage where org = $1 and day >= date_trunc('month', now() at time zone 'UTC')`;

export default definePlugin<'database'>(({ database }) => ({
  services: {
    prices,
    budget: {
      check: () => ({ allowed: true }),
      concurrentTurns: () => TURNS_A_MEMBER,
      charge({ session: { org, member }, route: { provider, model } }, usage) {
        const costUsd = prices.cost(provider, model, usage);
        const values = [
          org,
          member,
          `${provider}/${model}`,
          usage.input,
          usage.output,
          usage.cacheRead,
          usage.cacheWrite,
          costUsd,
        ];
        return { costUsd, rows: [{ fragment: USAGE, values }] };
      },
    },
  },
  routes: { usage: async ({ org }) => (await database.unscoped().query(THIS_MONTH, [org.id]))[0] },
}));
