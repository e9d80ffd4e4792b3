alter table projects add column search_text text not null default '';
-- As `searchTextOf` does, for the rows that are already there. Their text is stored with JSON's escapes.
update projects set search_text = translate(
  regexp_replace(
    replace(replace(lower(normalize(name || ' ' || description || ' ' || status_note, nfkc)), '\\', '＼'), '\"', '＂'),
    '\\(u....|.)', ' ', 'g'),
  '%_', '％＿');
