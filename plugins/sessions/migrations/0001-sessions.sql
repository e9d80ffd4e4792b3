-- Text that is hashed is kept as text, since jsonb refuses NUL and respells numbers.
-- No foreign keys: one fenced statement writes a session's row and everything that belongs to it.

create table sessions (
  id uuid primary key,
  org uuid not null,
  member uuid not null,
  kind text not null,
  parent uuid,
  title text,
  -- JSON: the modes, the budget and what has been spent.
  state text not null,
  erased boolean not null,
  created_at timestamptz not null,
  updated_at timestamptz not null,
  epoch integer not null,
  events integer not null,
  mac bytea not null,
  hash text not null,
  -- The chain has grown since its last checkpoint.
  unsigned boolean not null,
  messages integer not null,
  notes integer not null,
  turn uuid,
  turn_record text,
  lease_until timestamptz,
  cancelled_turn uuid
) with (fillfactor = 70);
create index sessions_of_org on sessions (org, id);
create index sessions_of_member on sessions (member, created_at, id);
create index sessions_of_parent on sessions (parent) where parent is not null;
create index sessions_running on sessions (org) where turn is not null;
create index sessions_unsigned on sessions (org) where unsigned;

-- Locks each organisation until the commit, and then counts with a new snapshot, so that the caps hold across replicas.
-- A plain index scan marks the entries of ended turns as dead, which a bitmap scan would visit again and again.
create function running_turns(orgs uuid[]) returns table (org uuid, member uuid, turns bigint)
language plpgsql volatile set enable_bitmapscan = off set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
  perform pg_advisory_xact_lock(1, key) from (select distinct hashtext(o::text) as key from unnest(orgs) o order by 1) keys;
  return query select s.org, s.member, count(*) from sessions s
    where s.org = any (orgs) and s.turn is not null and s.kind <> 'child' and s.lease_until > now() group by 1, 2;
end $$;

create table messages (
  session uuid not null,
  seq integer not null,
  org uuid not null,
  salt uuid not null,
  body text not null,
  primary key (session, seq)
);

-- The columns from org on repeat parts of the event, for searching. Verification checks them against it.
create table events (
  of_org boolean not null,
  chain uuid not null,
  seq integer not null,
  mac bytea not null,
  event text not null,
  salt uuid,
  detail text,
  org uuid not null,
  at bigint not null,
  member uuid,
  type text not null,
  tool text,
  verdict text,
  risk text,
  message integer,
  primary key (chain, of_org, seq)
);
create index events_by_time on events (org, at);
create index events_by_member on events (member, at) where member is not null;
create index events_by_tool on events (org, tool, at) where tool is not null;
create index events_by_verdict on events (org, verdict, at) where verdict <> 'allow';
create index events_by_risk on events (org, at) where risk is not null;
create index events_by_rare_type on events (org, type, at)
  where type not in ('turn.started', 'turn.ended', 'model.routed', 'model.called', 'tool.intent', 'tool.outcome');

create table turns (
  session uuid not null,
  id uuid not null,
  org uuid not null,
  idempotency_key text,
  record text not null,
  primary key (session, id)
);
create index turns_by_key on turns (session, idempotency_key) where idempotency_key is not null;

create table requests (
  id uuid primary key,
  session uuid not null,
  org uuid not null,
  member uuid not null,
  in_inbox boolean not null,
  state text not null,
  created_at timestamptz not null,
  expires_at timestamptz not null,
  body text not null
);
create index requests_of_session on requests (session, state);
create index requests_inbox on requests (member, created_at, id) where state = 'open';
create index requests_expiring on requests (expires_at) where state = 'open';

create table notes (
  id uuid primary key,
  position bigint generated always as identity,
  session uuid not null,
  org uuid not null,
  wakes boolean not null,
  posted_at timestamptz not null default now(),
  body text not null
);
create index notes_of_session on notes (session, position);

create table org_chains (
  org uuid primary key,
  events integer not null,
  mac bytea not null,
  hash text not null,
  unsigned boolean not null
);
