-- Text that is hashed is kept as text, since jsonb refuses NUL and respells numbers.
-- No foreign keys: one fenced statement writes a session's row and everything that belongs to it.

create table sessions (
  id uuid primary key,
  org uuid not null,
  member uuid not null,
  kind text not null,
  parent uuid,
  title text,
  mode text not null,
  created_at timestamptz not null,
  epoch integer not null,
  events integer not null,
  mac bytea not null,
  messages integer not null,
  notes integer not null,
  turn uuid,
  turn_record text,
  lease_until timestamptz,
  cancelled_turn uuid
) with (fillfactor = 70);
create index sessions_running on sessions (member) where turn is not null;
create index sessions_of_member on sessions (member, created_at, id) where kind = 'chat';

create table messages (
  session uuid not null,
  seq integer not null,
  salt uuid not null,
  body text not null,
  primary key (session, seq)
);

create table session_events (
  session uuid not null,
  seq integer not null,
  mac bytea not null,
  event text not null,
  salt uuid,
  detail text,
  primary key (session, seq)
);

create table turns (
  session uuid not null,
  id uuid not null,
  idempotency_key text,
  record text not null,
  primary key (session, id)
);
create index turns_by_key on turns (session, idempotency_key) where idempotency_key is not null;

create table requests (
  id uuid primary key,
  session uuid not null,
  member uuid not null,
  in_inbox boolean not null,
  state text not null,
  created_at timestamptz not null,
  expires_at timestamptz not null,
  body text not null
);
create index requests_open on requests (session) where state = 'open';
create index requests_inbox on requests (member, created_at, id) where state = 'open';
create index requests_expiring on requests (expires_at) where state = 'open';

create table notes (
  id uuid primary key,
  position bigint generated always as identity,
  session uuid not null,
  wakes boolean not null,
  posted_at timestamptz not null default now(),
  body text not null
);
create index notes_of_session on notes (session, position);

create table org_chains (
  org uuid primary key,
  events integer not null,
  mac bytea not null
);

create table org_events (
  org uuid not null,
  seq integer not null,
  mac bytea not null,
  event text not null,
  primary key (org, seq)
);
