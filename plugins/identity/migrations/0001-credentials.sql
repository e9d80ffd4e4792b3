-- API keys, browser sessions and one-time links. Each token is 256 random bits, so a plain SHA-256 hides it.
create table credentials (
  hash text primary key,
  id uuid not null unique,
  kind text not null,
  org uuid,
  member uuid,
  created_at timestamptz not null,
  expires_at timestamptz
);
create index credentials_of_member on credentials (member);
