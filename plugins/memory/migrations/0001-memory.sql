-- The member is null for the organisation's own. The key is the name, folded.
create table memories (
  org uuid not null,
  owner uuid not null,
  member uuid,
  key text not null,
  name text not null,
  kind text not null,
  description text not null,
  links text not null,
  created_at timestamptz not null,
  updated_at timestamptz not null,
  primary key (org, owner, key)
);

-- Apart, so that an index is read without them.
create table memory_bodies (
  org uuid not null,
  owner uuid not null,
  member uuid,
  key text not null,
  body text not null,
  primary key (org, owner, key)
);

create table memory_instructions (
  org uuid primary key,
  text text not null
);
