create table folders (
  id uuid primary key,
  org uuid not null,
  -- Null for a folder of the organisation's.
  member uuid,
  name text not null,
  -- JSON: its model and its allowance. Null when it has neither.
  rules text
);
create index folders_of_member on folders (org, member, id);
create index folders_with_rules on folders (org) where rules is not null;
