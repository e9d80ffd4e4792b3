-- The member is null for the organisation's own. Only the latest version of each is in use.
create table skills (
  org uuid not null,
  owner uuid not null,
  member uuid,
  name text not null,
  version integer not null,
  latest boolean not null,
  skill text not null,
  created_at timestamptz not null,
  primary key (org, owner, name, version)
);

create table skill_files (
  org uuid not null,
  owner uuid not null,
  member uuid,
  name text not null,
  version integer not null,
  path text not null,
  text text not null,
  primary key (org, owner, name, version, path)
);
