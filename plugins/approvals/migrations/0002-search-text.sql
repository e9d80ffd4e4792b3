alter table approval_requests add column search_text text not null default '';
-- As `searchTextOf` does, for the rows that are already there. Their text is stored with JSON's escapes.
update approval_requests set search_text = translate(
  regexp_replace(
    replace(replace(lower(normalize(title || ' ' || details, nfkc)), '\\', '＼'), '\"', '＂'),
    '\\(u....|.)', ' ', 'g'),
  '%_', '％＿');
