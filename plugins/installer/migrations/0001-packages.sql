create sequence package_versions;

-- A plugin's highest version runs. The others are there to roll back to.
create table packages (
  id text not null,
  version bigint primary key default nextval('package_versions'),
  -- The version that the plugin was first added as. Its hooks keep that place.
  position bigint not null,
  digest text not null,
  runtime text not null,
  grants text[] not null,
  -- The plugin's files: gzipped JSON of [path, base64 content] pairs, sorted by path.
  archive bytea not null
);
