-- `ticket` is the id of the job that waits for `next_at`, and then of that run's session. Whoever replaces it has claimed the run.
create table schedules (
  id uuid primary key,
  org uuid not null,
  member uuid not null,
  definition text not null,
  webhook_host text,
  paused text,
  next_at timestamptz,
  ticket uuid,
  -- Failures before this do not count towards a pause.
  changed_at timestamptz not null default now(),
  created_at timestamptz not null default now()
);
create index on schedules (member);

create table schedule_runs (
  session uuid primary key,
  schedule uuid not null references schedules on delete cascade,
  org uuid not null,
  member uuid not null,
  position bigint generated always as identity,
  cause text not null,
  state text not null,
  due_at timestamptz not null,
  started_at timestamptz,
  changed_at timestamptz not null default now(),
  error text,
  cost_usd float8 not null default 0,
  -- How many later occurrences passed while this one was open.
  skipped integer not null default 0,
  silent_turn uuid,
  webhook_error text
);
create index on schedule_runs (schedule, position);
create index on schedule_runs (org) where state = 'running';
create index on schedule_runs (member, position) where state = 'queued';

-- What the vault holds for schedules. It outlasts a member's erasure, so that the vault can be cleared afterwards.
create table schedule_webhooks (schedule uuid primary key, org uuid not null);

-- A wake that is over has no body, and stays to be counted.
create table wakes (
  id uuid primary key,
  org uuid not null,
  member uuid not null,
  session uuid not null,
  run uuid references schedule_runs on delete cascade,
  body text,
  step integer not null default 0,
  created_at timestamptz not null
);
create index on wakes (session);
create index on wakes (run) where run is not null;
create index on wakes (member) where body is not null;

-- Marks a run as running if there is room: the one named, or else the member's oldest in the queue.
create function admit_run(of_org uuid, of_member uuid, member_most int, org_most int, wanted uuid, from_state text)
returns uuid language plpgsql as $$
declare admitted uuid;
begin
  perform pg_advisory_xact_lock(hashtextextended('runs ' || of_org, 0));
  update schedule_runs set state = 'running', changed_at = now(), started_at = coalesce(started_at, now())
  where session = coalesce(wanted, (select session from schedule_runs where member = of_member and state = 'queued' order by position limit 1))
    and state = from_state
    and (select count(*) filter (where member = of_member) < member_most and count(*) < org_most
      from schedule_runs where org = of_org and state = 'running' and changed_at > now() - interval '20 minutes')
  returning session into admitted;
  return admitted;
end $$;
