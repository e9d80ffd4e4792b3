create table checkpoints (
  org uuid not null,
  n integer not null,
  -- In RFC 8785 form, with its signature.
  body text not null,
  primary key (org, n)
);
