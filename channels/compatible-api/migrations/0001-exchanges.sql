-- One row for each request that was taken. It holds digests, and nothing that was said.
create table compatible_exchanges (
  id uuid primary key,
  org uuid not null,
  member uuid not null,
  session uuid not null,
  turn uuid,
  at timestamptz not null,
  idempotency_key text,
  fingerprint text not null,
  has_ended boolean not null default false,
  -- The conversation with this reply at its end, until a request goes on from it.
  conversation text,
  thread jsonb
);
create unique index compatible_exchanges_by_key on compatible_exchanges (member, idempotency_key) where idempotency_key is not null;
create index compatible_exchanges_by_fingerprint on compatible_exchanges (member, fingerprint);
create index compatible_exchanges_by_conversation on compatible_exchanges (conversation) where conversation is not null;
create index compatible_exchanges_of_session on compatible_exchanges (session);
