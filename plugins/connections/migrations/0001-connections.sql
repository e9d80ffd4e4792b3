-- The credential itself is one of the vault's private values.
create table connections (
  org uuid not null,
  member uuid not null,
  connection text not null,
  connected_at timestamptz not null,
  -- The replica that is refreshing its token has until then.
  refreshing_until timestamptz,
  primary key (member, connection)
);
