create table org_versions (
  org uuid primary key,
  version integer not null
);
