-- A member's consent that one app may act as them at one resource.
create table oauth_grants (
  id uuid primary key,
  org uuid not null,
  member uuid not null,
  -- The member's generation when they consented. A suspension starts the next, which ends it.
  generation integer not null,
  client_id text not null,
  name text not null,
  redirect_uri text not null,
  resource text not null,
  created_at timestamptz not null,
  renewed_at timestamptz,
  expires_at timestamptz not null
);
create index oauth_grants_of_org on oauth_grants (org, id);
create index oauth_grants_of_member on oauth_grants (member);

-- Registered clients, requests that wait for consent, codes and tokens, each under the SHA-256 of its value.
create table oauth_records (
  kind text not null,
  hash text not null,
  grant_id uuid references oauth_grants on delete cascade,
  payload text not null,
  is_used boolean not null,
  expires_at timestamptz not null,
  primary key (kind, hash)
);
create index oauth_records_of_grant on oauth_records (grant_id, kind, expires_at);
