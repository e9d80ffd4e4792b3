create table orgs (
  org uuid primary key,
  name text not null,
  suspended boolean not null,
  created_at timestamptz not null
);

create table departments (
  id uuid primary key,
  org uuid not null references orgs,
  parent uuid references departments,
  name text not null
);
create index departments_of_org on departments (org);

-- The built-in roles have a row only once an admin has changed them.
create table roles (
  org uuid not null references orgs,
  name text not null,
  permissions text not null,
  data_scope text not null,
  groups text not null,
  primary key (org, name)
);

create table members (
  id uuid primary key,
  org uuid not null references orgs,
  kind text not null,
  status text not null,
  email text not null,
  name text not null,
  roles text not null,
  groups text not null,
  department uuid references departments,
  external_id text,
  language text not null,
  time_zone text not null,
  generation integer not null,
  has_joined boolean not null,
  created_at timestamptz not null,
  unique (email, org),
  unique (external_id, org)
);
create index members_of_org on members (org, id);
create index members_of_department on members (department) where department is not null;

create table plugin_settings (
  org uuid not null references orgs,
  plugin text not null,
  enabled boolean not null,
  config text not null,
  pilot_roles text not null default '[]',
  set_by text not null default 'system',
  set_at timestamptz not null default now(),
  primary key (org, plugin)
);
