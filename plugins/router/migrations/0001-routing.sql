create table routing_settings (
  org uuid primary key,
  -- JSON: what an admin has set, and each model's record as the last review found it.
  settings text not null,
  history text not null
);

create table model_choices (
  org uuid not null,
  member uuid primary key,
  choice text not null
);
create index model_choices_of_org on model_choices (org);

create table model_ratings (
  org uuid not null,
  member uuid not null,
  session uuid not null,
  seq integer not null,
  model text not null,
  is_up boolean not null,
  at timestamptz not null,
  primary key (session, seq)
);
create index model_ratings_by_time on model_ratings (org, at);

create table routing_proposals (
  id uuid primary key,
  org uuid not null,
  state text not null,
  summary text not null,
  before text not null,
  after text not null,
  evidence text not null,
  created_at timestamptz not null
);
create index routing_proposals_of_org on routing_proposals (org, id);
