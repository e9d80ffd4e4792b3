create table identities (
  org uuid not null,
  issuer text not null,
  subject text not null,
  member uuid not null,
  primary key (issuer, subject, org),
  unique (member, issuer)
);
