create table files (
  id uuid primary key,
  org uuid not null,
  member uuid not null,
  name text not null,
  type text not null,
  size integer not null,
  pages integer not null,
  native jsonb,
  created_at timestamptz not null default now()
);
create index files_of_member on files (member);

create table file_pieces (
  file uuid not null references files on delete cascade,
  is_copy boolean not null,
  piece integer not null,
  org uuid not null,
  bytes bytea not null,
  primary key (file, is_copy, piece)
);
-- Images, audio and documents are compressed already.
alter table file_pieces alter bytes set storage external;

create table file_pages (
  file uuid not null references files on delete cascade,
  page integer not null,
  org uuid not null,
  text text not null,
  primary key (file, page)
);

create table file_links (
  file uuid not null references files on delete cascade,
  session uuid not null,
  org uuid not null,
  messages integer not null,
  primary key (file, session)
);
create index file_links_of_session on file_links (session);

-- A file goes with the last session that has it. The lock waits for a session that is just attaching it.
create function file_unlinked() returns trigger language plpgsql as $$
begin
  perform from files where id = old.file for update;
  delete from files where id = old.file and not exists (select from file_links where file = old.file and messages > 0);
  return null;
end $$;
create trigger file_unlinked after delete on file_links for each row when (old.messages > 0) execute function file_unlinked();
