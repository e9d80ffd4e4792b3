create table approval_requests (
  org uuid not null,
  number integer not null,
  requester uuid not null,
  department uuid,
  title text not null,
  details text not null,
  amount text,
  currency text,
  status text not null check (status in ('draft', 'pending', 'approved', 'rejected')),
  decider uuid check (decider <> requester),
  comment text,
  idempotency_key text not null,
  fingerprint text not null,
  created_at timestamptz not null,
  submitted_at timestamptz,
  decided_at timestamptz,
  primary key (org, number),
  unique (org, requester, idempotency_key)
);
create index approval_requests_by_status on approval_requests (org, status, number);
