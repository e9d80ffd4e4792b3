alter table knowledge_documents
  add uploader uuid,
  -- The first `embedded` passages have vectors, all of this model and size.
  add embedding_model text,
  add dimensions integer,
  add embedded integer not null default 0,
  add embedding_error text,
  -- In the future while a job holds the document, or after a failure.
  add embed_after timestamptz not null default now();

-- A row holds a run of passages from `first` on, so that their signs can be read without their vectors.
create table knowledge_vectors (
  document uuid not null references knowledge_documents on delete cascade,
  first integer not null,
  org uuid not null,
  signs bytea not null,
  vectors bytea not null,
  primary key (document, first)
);
-- Uncompressed, so that one vector can be read without the others.
alter table knowledge_vectors alter signs set storage external, alter vectors set storage external;
create index knowledge_vectors_of_org on knowledge_vectors (org);
