-- A server that a manifest brings has a row too, without a definition.
create table mcp_servers (
  org uuid not null,
  name text not null,
  definition text not null,
  -- A digest of the address that its tools were listed from.
  address text not null,
  health text not null,
  -- The admin whose grant lists the tools of a server that needs one.
  listed_by uuid,
  checked_at timestamptz not null,
  primary key (org, name)
);

-- A tool that its server has withdrawn keeps its row if an admin has set anything for it, so that it comes back the same.
create table mcp_tools (
  org uuid not null,
  server text not null,
  name text not null,
  listed text not null,
  digest text not null,
  is_gone boolean not null,
  classed text not null,
  enabled boolean not null,
  roles text not null,
  primary key (org, server, name)
);
