-- Days and months are in UTC. The audit chains hold the single calls.

-- The subject is the organisation or one of its members.
create table quotas (
  org uuid not null,
  subject uuid not null,
  limits text not null,
  primary key (org, subject)
);

create table price_overrides (
  org uuid primary key,
  prices text not null
);

create table monthly_usage (
  org uuid not null,
  subject uuid not null,
  month date not null,
  tokens bigint not null,
  usd numeric not null,
  primary key (subject, month)
) with (fillfactor = 50);

create table model_usage (
  org uuid not null,
  day date not null,
  member uuid not null,
  model text not null,
  calls bigint not null,
  input bigint not null,
  output bigint not null,
  cache_read bigint not null,
  cache_write bigint not null,
  usd numeric not null,
  primary key (org, day, member, model)
) with (fillfactor = 70);

create table tool_usage (
  org uuid not null,
  day date not null,
  member uuid not null,
  tool text not null,
  calls integer not null,
  failures integer not null,
  primary key (org, day, member, tool)
) with (fillfactor = 70);
