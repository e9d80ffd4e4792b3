create table notifications (
  id uuid primary key,
  org uuid not null,
  key text not null,
  title text not null,
  text text not null,
  created_at timestamptz not null,
  unique (org, key)
);

create table inbox (
  member uuid not null,
  notification uuid not null references notifications,
  org uuid not null,
  position integer generated always as identity,
  read boolean not null,
  primary key (member, notification)
);
