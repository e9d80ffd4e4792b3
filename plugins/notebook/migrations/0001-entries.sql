create table notebook_entries (
  id uuid primary key,
  org uuid not null,
  member uuid not null,
  text text not null,
  created_at timestamptz not null
);
create index notebook_of_member on notebook_entries (member, created_at);
