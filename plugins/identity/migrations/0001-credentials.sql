-- API keys, browser sessions and one-time links. Each token is 256 random bits, so a plain SHA-256 hides it.
create table credentials (
  hash text primary key,
  id uuid not null unique,
  kind text not null,
  org uuid,
  member uuid,
  -- The member's generation when it was issued. A suspension starts the next, which ends it.
  generation integer not null,
  name text,
  scopes text,
  created_at timestamptz not null,
  expires_at timestamptz,
  last_used_at timestamptz
);
create index credentials_of_member on credentials (member);

create table sign_in_failures (
  address text primary key,
  since timestamptz not null,
  failures integer not null
);
