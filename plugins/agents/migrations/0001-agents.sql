create table agent_types (
  org uuid not null,
  name text not null,
  spec text not null,
  primary key (org, name)
);

-- One row for each sub-agent that a call waits for. The session is its own, and the root is the conversation above it.
create table agent_runs (
  session uuid primary key,
  org uuid not null,
  root uuid not null,
  parent uuid not null,
  call text not null,
  type text not null,
  -- JSON.
  title text not null,
  position bigint generated always as identity,
  started_at timestamptz not null default now(),
  outcome text,
  tokens double precision not null default 0,
  usd double precision not null default 0
);
create index agent_runs_of_root on agent_runs (root, position);

-- The session is the conversation.
create table agent_scratchpads (
  session uuid not null,
  key text not null,
  org uuid not null,
  characters integer not null,
  text text not null,
  primary key (session, key)
);
