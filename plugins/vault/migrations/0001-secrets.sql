create table root_keys (id text primary key);

create table secrets (
  org uuid not null,
  name text not null,
  sealed text not null,
  updated_at timestamptz not null,
  primary key (org, name)
);
