create table todo_lists (
  session uuid primary key,
  org uuid not null,
  todos text not null
);
