create table chat_tenants (
  id uuid primary key,
  channel text not null,
  tenant text not null,
  org uuid not null,
  unique (channel, tenant, org)
);

create table chat_links (
  id uuid primary key,
  person text not null,
  org uuid not null,
  member uuid not null,
  channel text not null,
  tenant text not null,
  name text,
  paired_generation integer,
  place text,
  chosen_at timestamptz,
  created_at timestamptz not null,
  unique (person, org)
);
create index chat_links_of_member on chat_links (org, member);

create table chat_codes (
  person text primary key,
  digest text not null unique,
  place text not null,
  expires_at timestamptz not null
);

create table chat_limits (
  key text primary key,
  count integer not null,
  expires_at timestamptz not null
);

create table chat_sessions (
  lane text not null,
  org uuid not null,
  member uuid not null,
  session uuid not null,
  primary key (lane, org, member)
);

create table chat_cards (
  request uuid not null,
  person text not null,
  org uuid not null,
  member uuid not null,
  session uuid not null,
  place text not null,
  card text not null,
  message text,
  created_at timestamptz not null,
  primary key (request, person)
);
create index chat_cards_of_session on chat_cards (session);

create table chat_queue (
  id bigint generated always as identity primary key,
  lane text not null,
  key text not null,
  channel text not null,
  tenant text not null,
  org uuid,
  member uuid,
  session uuid,
  body text,
  is_first boolean not null,
  is_done boolean not null default false,
  holder uuid,
  polled_until timestamptz,
  attempts integer not null default 0,
  failure text,
  created_at timestamptz not null default now(),
  touched_at timestamptz not null default now(),
  unique (lane, key)
);
create index chat_queue_waiting on chat_queue (lane, id) where not is_done;
create index chat_queue_of_org on chat_queue (org, member);
