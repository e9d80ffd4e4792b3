-- The owner is the organisation or one of its members.
create table hooks (
  org uuid not null,
  owner uuid not null,
  name text not null,
  definition text not null,
  updated_at timestamptz not null,
  primary key (org, owner, name)
);

create table hook_runs (
  id bigint generated always as identity primary key,
  org uuid not null,
  owner uuid not null,
  name text not null,
  failed boolean not null,
  session uuid not null,
  run text not null
);
create index hook_runs_of_hook on hook_runs (owner, name, failed, id);
create index hook_runs_of_session on hook_runs (session);
