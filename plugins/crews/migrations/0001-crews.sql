create table crews (
  id uuid primary key,
  org uuid not null,
  session uuid not null,
  created_at timestamptz not null,
  ended text,
  charter text not null,
  agents text not null,
  tally text not null,
  notes text not null
);
create index on crews (session, created_at);
create unique index on crews (session) where ended is null;

create table crew_mail (
  crew uuid not null references crews on delete cascade,
  seq integer not null,
  org uuid not null,
  session uuid not null,
  at timestamptz not null,
  sender text not null,
  recipient text not null,
  text text not null,
  is_unread boolean not null,
  kind text,
  data text,
  expires_at timestamptz,
  answers integer,
  outcome text,
  primary key (crew, seq)
);
create index on crew_mail (session);
create index on crew_mail (crew, seq) where is_unread;
create index on crew_mail (crew, seq) where kind is not null and outcome is null;

-- The group commit writes here. It has no foreign key, so that it never waits for a crew's lock.
create table crew_endings (
  position integer generated always as identity primary key,
  org uuid not null,
  session uuid not null,
  crew uuid not null,
  ending text not null
);
create index on crew_endings (crew);
