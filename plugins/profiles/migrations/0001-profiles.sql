create table model_profiles (
  org uuid not null,
  name text not null,
  -- JSON: what an admin has set, and the models that the endpoint last listed.
  definition text not null,
  found text not null,
  primary key (org, name)
);

create table model_limits (
  org uuid primary key,
  allow text not null
);

-- Each time that the operator cleared the vendors, or withdrew that. The last row holds.
create table model_clearances (
  n integer generated always as identity primary key,
  cleared boolean not null,
  at timestamptz not null default now()
);
