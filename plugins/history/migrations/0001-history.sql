-- The search terms of one stretch of a session, each between spaces. The words themselves stay in the transcript.
create table history_terms (
  session uuid not null,
  first integer not null,
  last integer not null,
  org uuid not null,
  member uuid not null,
  terms text collate "C" not null,
  primary key (session, first)
) with (toast_tuple_target = 8160);
create index history_terms_of_member on history_terms (member);
