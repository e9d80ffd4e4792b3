// Usage as rows of the group commit. Each write goes in the order of its key, so that two replicas lock rows in the same order.
import type { Fragment } from 'ffai-agent/sdk';

const TODAY = "(now() at time zone 'UTC')::date";
export const THIS_MONTH = "date_trunc('month', now() at time zone 'UTC')::date";

const adding = (...columns: string[]): string =>
  columns.map((column) => `${column} = u.${column} + excluded.${column}`).join(', ');

export const MODEL_USE: Fragment = {
  name: 'model_usage',
  columns: {
    org: 'uuid',
    member: 'uuid',
    model: 'text',
    input: 'bigint',
    output: 'bigint',
    cache_read: 'bigint',
    cache_write: 'bigint',
    usd: 'numeric',
  },
  write: `insert into model_usage as u
    select org, ${TODAY}, member, model, count(*), sum(input), sum(output), sum(cache_read), sum(cache_write), sum(usd)
    from $rows r group by org, member, model order by org, member, model
    on conflict (org, day, member, model) do update set ${adding('calls', 'input', 'output', 'cache_read', 'cache_write', 'usd')}`,
};

export const MONTHLY_USE: Fragment = {
  name: 'monthly_usage',
  columns: { org: 'uuid', member: 'uuid', tokens: 'bigint', usd: 'numeric' },
  write: `insert into monthly_usage as u
    select org, subject, ${THIS_MONTH}, sum(tokens), sum(usd) from $rows r, unnest(array[org, member]) subject group by subject, org order by subject
    on conflict (subject, month) do update set ${adding('tokens', 'usd')}`,
};

export const TOOL_USE: Fragment = {
  name: 'tool_usage',
  columns: { org: 'uuid', member: 'uuid', tool: 'text', failures: 'int' },
  write: `insert into tool_usage as u
    select org, ${TODAY}, member, tool, count(*), sum(failures) from $rows r group by org, member, tool order by org, member, tool
    on conflict (org, day, member, tool) do update set ${adding('calls', 'failures')}`,
};

const totalOf = (subject: string): string =>
  `coalesce((select tokens || ' ' || usd from monthly_usage where subject = r.${subject} and month = ${THIS_MONTH}), '0 0')`;

/** A read: the organisation's tokens and dollars this month, then the member's. */
export const TOTALS: Fragment = {
  name: 'monthly_totals',
  columns: { org: 'uuid', member: 'uuid' },
  check: `select unit, null::text, ${totalOf('org')} || ' ' || ${totalOf('member')} from $rows r`,
};
