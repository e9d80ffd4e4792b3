-- Every change to a graph locks its row here first. So does an erasure, which reaches the other tables by cascade.
create table task_graphs (
  session uuid primary key,
  org uuid not null,
  member uuid not null,
  size int not null default 0,
  ranks int not null default 0,
  watchers text[] not null default '{}',
  reported_tokens float8 not null default 0,
  reported_usd float8 not null default 0
);

-- `blockers` counts those that have not completed. A task's `rank` is above those of all that block it.
create table tasks (
  session uuid not null references task_graphs on delete cascade,
  number int not null,
  org uuid not null,
  member uuid not null,
  kind text not null,
  status text not null,
  blockers int not null,
  rank int not null,
  workflow int,
  owner text,
  body text not null,
  work text,
  hold text,
  progress text,
  output text,
  created_at timestamptz not null default now(),
  primary key (session, number)
);
create index tasks_ready on tasks (session, number) where status = 'ready';
create index tasks_owned on tasks (session, owner) where status = 'running';
create index tasks_steps on tasks (session, workflow) where workflow is not null;
create index tasks_holding on tasks (session) where hold is not null;
create index tasks_open on tasks (member, created_at) where kind <> 'task' and status in ('blocked', 'ready', 'running', 'waiting');

create table task_edges (
  session uuid not null references task_graphs on delete cascade,
  task int not null,
  blocker int not null,
  org uuid not null,
  primary key (session, task, blocker)
);
create index task_edges_out on task_edges (blocker, session);

-- How a child's turn ended, stored in the commit that ends it, until the task takes it in.
create table task_endings (
  id bigserial primary key,
  session uuid not null references task_graphs on delete cascade,
  task int not null,
  org uuid not null,
  body text not null
);
create index task_endings_of on task_endings (session, task);
