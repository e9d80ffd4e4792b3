-- One row a day (in UTC) for each member and model. The audit chains hold the single calls.
create table usage (
  org uuid not null,
  day date not null,
  member uuid not null,
  model text not null,
  calls bigint not null,
  input bigint not null,
  output bigint not null,
  cache_read bigint not null,
  cache_write bigint not null,
  cost_usd numeric not null,
  primary key (org, day, member, model)
) with (fillfactor = 70);
