create table knowledge_documents (
  id uuid primary key,
  org uuid not null,
  name text not null,
  -- Only a ready document is listed and searched. The others are being written or deleted.
  ready boolean not null default false,
  permission text,
  roles text[] not null,
  departments uuid[] not null,
  bytes integer not null,
  passages integer not null,
  words integer not null default 0,
  created_at timestamptz not null default now()
);
create index knowledge_documents_of_org on knowledge_documents (org, id);
create unique index knowledge_document_names on knowledge_documents (org, name) where ready;

create table knowledge_passages (
  document uuid not null references knowledge_documents,
  n integer not null,
  org uuid not null,
  words integer not null,
  place text not null,
  text text not null,
  terms tsvector not null,
  primary key (document, n)
) with (toast_tuple_target = 8160);
create index knowledge_passages_of_org on knowledge_passages (org);
-- Every search reads the whole pending list, so it is kept short.
create index knowledge_passages_by_term on knowledge_passages using gin (terms) with (gin_pending_list_limit = 512);

-- How many passages hold each term. PostgreSQL's own ranking does not know how rare a word is.
create table knowledge_terms (
  org uuid not null,
  term text collate "C" not null,
  passages integer not null,
  primary key (org, term)
) with (fillfactor = 70);
