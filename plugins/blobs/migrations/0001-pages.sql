create table blob_pages (
  blob uuid not null,
  page integer not null,
  pages integer not null,
  org uuid not null,
  member uuid not null,
  session uuid not null,
  text text not null,
  created_at timestamptz not null,
  primary key (blob, page)
);
create index blob_pages_of_session on blob_pages (session);
