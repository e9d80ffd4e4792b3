-- A turn in a shared conversation counts against its speaker.
create or replace function running_turns(orgs uuid[]) returns table (org uuid, member uuid, turns bigint)
language plpgsql volatile set enable_bitmapscan = off set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
  perform pg_advisory_xact_lock(1, key) from (select distinct hashtext(o::text) as key from unnest(orgs) o order by 1) keys;
  return query select s.org,
      case when s.member = '00000000-0000-0000-0000-000000000000' then (s.turn_record::json ->> 'speaker')::uuid else s.member end, count(*)
    from sessions s
    where s.org = any (orgs) and s.turn is not null and s.kind <> 'child' and s.lease_until > now() group by 1, 2;
end $$;

-- A note that has been read has no body.
alter table notes alter body drop not null;
create index notes_waking on notes (posted_at) where wakes;
