create table packages (
  id text primary key,
  position integer generated always as identity,
  digest text not null,
  grants text[] not null,
  -- The plugin's files: gzipped JSON of [path, base64 content] pairs, sorted by path.
  archive bytea not null
);
