-- Every root key that this data was written with. One that has a successor keeps what its keys derive from, sealed by that successor.
create table root_keys (
  id text primary key,
  position integer generated always as identity,
  successor text,
  sealed text,
  retired boolean not null default false
);

-- Each organisation's own key, sealed by one that derives from a root key.
create table data_keys (
  org uuid primary key,
  root_key text not null,
  sealed text not null
);

-- A secret is a sealed value, or the name of a variable that the operator has exposed to this organisation.
create table secrets (
  org uuid not null,
  name text not null,
  sealed text,
  variable text,
  updated_at timestamptz not null,
  primary key (org, name)
);

-- What other plugins keep under the organisation's key, such as members' own tokens.
create table private_values (
  org uuid not null,
  label text not null,
  sealed text not null,
  primary key (org, label)
);
