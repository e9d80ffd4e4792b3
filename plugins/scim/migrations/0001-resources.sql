-- A user's id is its member's.
create table scim_resources (
  id uuid primary key,
  org uuid not null,
  type text not null,
  -- The userName or displayName, in lower case.
  name text not null,
  external_id text,
  attributes text not null,
  created_at timestamptz not null,
  updated_at timestamptz not null,
  unique (org, type, name)
);
create index scim_by_external_id on scim_resources (org, external_id);
create index scim_in_order on scim_resources (org, type, created_at, id);
