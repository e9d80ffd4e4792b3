create table displays (
  id uuid primary key,
  org uuid not null,
  member uuid not null,
  session uuid not null,
  by_model boolean not null,
  title text not null,
  versions integer not null,
  updated_at timestamptz not null
);
create index displays_of_member on displays (org, member, id);
create index displays_of_session on displays (session, id);

create table display_versions (
  display uuid not null references displays on delete cascade,
  version integer not null,
  org uuid not null,
  title text not null,
  text text not null,
  surface text not null,
  created_at timestamptz not null,
  primary key (display, version)
);

create table display_links (
  id uuid primary key,
  org uuid not null,
  display uuid not null references displays on delete cascade,
  version integer not null,
  digest text not null unique,
  expires_at timestamptz not null
);
create index display_links_of_display on display_links (display);

create table display_presses (
  display uuid not null references displays on delete cascade,
  digest text not null,
  org uuid not null,
  pressed_at timestamptz not null,
  primary key (display, digest)
);
