create table orgs (
  id uuid primary key,
  name text not null,
  created_at timestamptz not null
);

create table members (
  id uuid primary key,
  org uuid not null references orgs,
  email text not null,
  name text not null,
  role text not null,
  language text not null,
  time_zone text not null,
  created_at timestamptz not null,
  unique (email, org)
);
create index members_of_org on members (org, id);

create table plugin_settings (
  org uuid not null references orgs,
  plugin text not null,
  enabled boolean not null,
  config text not null,
  primary key (org, plugin)
);
