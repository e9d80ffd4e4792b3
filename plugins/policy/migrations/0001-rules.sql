create table rules (
  id uuid primary key,
  org uuid not null,
  effect text not null,
  rule text not null,
  role text,
  member uuid,
  reason text,
  set_by text not null,
  set_at timestamptz not null
);
create index rules_of_org on rules (org);
