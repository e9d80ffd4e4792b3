create table stored_values (
  org uuid not null,
  plugin text not null,
  key text collate "C" not null,
  value text not null,
  primary key (org, plugin, key)
);

create table stored_sizes (
  org uuid not null,
  plugin text not null,
  size bigint not null,
  primary key (org, plugin)
);
