create table projects (
  org uuid not null,
  number integer not null,
  owner uuid not null,
  department uuid,
  name text not null,
  description text not null,
  status text not null check (status in ('planned', 'active', 'at_risk', 'done', 'cancelled')),
  status_note text not null,
  due_on text,
  idempotency_key text not null,
  fingerprint text not null,
  created_at timestamptz not null,
  updated_at timestamptz not null,
  primary key (org, number),
  unique (org, owner, idempotency_key)
);
create index projects_of_department on projects (org, department, number);
