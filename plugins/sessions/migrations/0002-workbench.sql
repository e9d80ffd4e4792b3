-- No index on these or on updated_at, so that a commit in the middle of a turn stays a heap-only update.
alter table sessions add pinned boolean not null default false, add archived boolean not null default false;

-- JSON: the writes that a branch's ancestors made.
create table inherited_writes (
  session uuid primary key,
  org uuid not null,
  body text not null
);

-- The seq of the event that holds a message, or one past `last` if none up to there does. Messages enter a chain in
-- order, so halving finds it without an index that each commit would have to write.
create function event_of_message(session uuid, wanted integer, last integer) returns integer
language plpgsql stable set enable_bitmapscan = off set enable_seqscan = off as $$
declare
  low integer := 0;
  high integer := last + 1;
  middle integer;
begin
  while high - low > 1 loop
    middle := (low + high) / 2;
    if (select message from events where chain = session and not of_org and seq <= middle and message is not null
        order by seq desc limit 1) >= wanted
    then high := middle;
    else low := middle;
    end if;
  end loop;
  return high;
end $$;
