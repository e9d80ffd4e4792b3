// A commit as rows of the group commit.
import { facetsOf, type BatchRow, type Commit, type Fragment, type SealedEvent } from 'ffai-agent/sdk';

export const LEASE = "interval '15 seconds'";

/** Its name sorts first, so its locks are taken before any row's. The turns that start together count against each other. */
const ADMISSION: Fragment = {
  name: 'admission',
  columns: { org: 'uuid', member: 'uuid', member_cap: 'int', org_cap: 'int' },
  check: `
    with running as materialized (select * from running_turns(array(select org from $rows r))),
    by_member as (
      select *, row_number() over (partition by member) + coalesce((select turns from running where member = r.member), 0) > member_cap as is_over
      from $rows r
    )
    select unit,
      case
        when is_over then 'member_cap'
        when row_number() over (partition by org, is_over) + (select coalesce(sum(turns), 0) from running where org = m.org) > org_cap then 'org_cap'
      end,
      null::text
    from by_member m`,
};

/**
 * The check is the fence: the row is locked, and must stand at the epoch and sequence number that the turn knows.
 * A turn gives a session only its first title, since the member may have renamed it meanwhile.
 */
export const SESSION: Fragment = {
  name: 'session',
  columns: {
    id: 'uuid',
    org: 'uuid',
    member: 'uuid',
    kind: 'text',
    parent: 'uuid',
    title: 'text',
    state: 'text',
    erased: 'boolean',
    created_at: 'timestamptz',
    epoch_before: 'int',
    epoch: 'int',
    events_before: 'int',
    events: 'int',
    mac: 'text',
    hash: 'text',
    messages: 'int',
    notes_read: 'int',
    turn: 'uuid',
    turn_record: 'text',
  },
  check: `
    select c.unit,
      case
        when coalesce(s.epoch, 0) <> c.epoch_before or coalesce(s.events, 0) <> c.events_before then 'stale'
        when c.epoch > c.epoch_before and s.lease_until > now() then 'stale'
      end,
      nullif(concat(case when s.notes > c.notes_read then 'notes ' end, case when s.cancelled_turn = c.turn then 'cancelled' end), '')
    from $rows c
    left join lateral (select epoch, events, notes, lease_until, cancelled_turn from sessions where id = c.id for no key update) s on true`,
  write: `
    insert into sessions as s (id, org, member, kind, parent, title, state, erased, created_at, updated_at, epoch, events, mac, hash,
      unsigned, messages, notes, turn, turn_record, lease_until)
    select id, org, member, kind, parent, title, state, erased, created_at, now(), epoch, events, decode(mac, 'hex'), hash,
      true, messages, notes_read, turn, turn_record, case when turn is not null then now() + ${LEASE} end
    from $rows r
    on conflict (id) do update set
      title = case when excluded.erased or s.title = '""' then coalesce(excluded.title, s.title) else s.title end,
      state = excluded.state, erased = excluded.erased,
      updated_at = case when excluded.erased then s.updated_at else now() end, epoch = excluded.epoch, events = excluded.events,
      mac = excluded.mac, hash = excluded.hash, unsigned = true, messages = excluded.messages, notes = s.notes - excluded.notes,
      turn = excluded.turn, turn_record = excluded.turn_record, lease_until = excluded.lease_until`,
};

/** A fragment that inserts its rows as they are. */
function inserting(table: string, columns: Fragment['columns']): Fragment {
  const names = Object.keys(columns).join(', ');
  return { name: `new_${table}`, columns, write: `insert into ${table} (${names}) select ${names} from $rows r` };
}

/** Every commit has an event, so this table's key also decides between two that create the same session at once. */
export const EVENT = inserting('events', {
  of_org: 'boolean',
  chain: 'uuid',
  seq: 'int',
  mac: 'bytea',
  event: 'text',
  salt: 'uuid',
  detail: 'text',
  org: 'uuid',
  at: 'bigint',
  member: 'uuid',
  type: 'text',
  tool: 'text',
  verdict: 'text',
  risk: 'text',
  message: 'int',
});
const MESSAGE = inserting('messages', { session: 'uuid', seq: 'int', org: 'uuid', salt: 'uuid', body: 'text' });
const TURN = inserting('turns', { session: 'uuid', id: 'uuid', org: 'uuid', idempotency_key: 'text', record: 'text' });
export const INHERITED = inserting('inherited_writes', { session: 'uuid', org: 'uuid', body: 'text' });
const REQUEST = inserting('requests', {
  id: 'uuid',
  session: 'uuid',
  org: 'uuid',
  member: 'uuid',
  in_inbox: 'boolean',
  state: 'text',
  created_at: 'timestamptz',
  expires_at: 'timestamptz',
  body: 'text',
});

const REQUEST_CLOSED: Fragment = {
  name: 'request_closed',
  columns: { id: 'uuid', state: 'text' },
  write: "update requests set state = r.state, body = '{}' from $rows r where requests.id = r.id",
};

/** Its id stays, so that posting it again does nothing. */
const NOTE_READ: Fragment = {
  name: 'note_read',
  columns: { id: 'uuid' },
  write: 'update notes set wakes = false, body = null from $rows r where notes.id = r.id',
};

const ERASURE: Fragment[] = [
  ...['messages', 'turns', 'requests', 'notes', 'inherited_writes'].map(
    (table) => `delete from ${table} where session = any (array(select id from $rows r))`,
  ),
  'update events set salt = null, detail = null where chain = any (array(select id from $rows r)) and not of_org and detail is not null',
].map((write, index) => ({ name: `erasure_${index}`, columns: { id: 'uuid' }, write }));

export const eventValues = (
  isOfOrg: boolean,
  chain: string,
  { seq, mac, json, detail, event }: SealedEvent,
): BatchRow['values'] => [isOfOrg, chain, seq, `\\x${mac}`, json, detail?.salt ?? null, detail?.text ?? null, ...facetsOf(event)];

export function rowsOf({ before, after, turn, acquire, messages, events, closed, notesRead, rows: others }: Commit): BatchRow[] {
  const { id, org, member, kind, parent = null, title, createdAt, erased = false, ...state } = after.info;
  const rows = [...others];
  const add = (fragment: Fragment, ...values: BatchRow['values']): number => rows.push({ fragment, values });
  const record = JSON.stringify(turn);
  const about = [id, org, member, kind, parent, acquire ? JSON.stringify(title) : null, JSON.stringify(state), erased, createdAt];
  const fence = [before.epoch, after.epoch, before.head.seq, after.head.seq, after.head.mac, after.head.hash];
  add(
    SESSION,
    ...about,
    ...fence,
    erased ? 0 : after.messages.length,
    notesRead.length,
    ...(turn.end ? [null, null] : [turn.id, record]),
  );
  for (const event of events) rows.push({ fragment: EVENT, values: eventValues(false, id, event) });
  if (erased) return [...rows, ...ERASURE.map((fragment) => ({ fragment, values: [id] }))];

  if (acquire?.caps) add(ADMISSION, org, turn.speaker ?? member, acquire.caps.member, acquire.caps.org);
  for (const { seq, salt, text } of messages) add(MESSAGE, id, seq, org, salt, text);
  for (const note of notesRead) add(NOTE_READ, note);
  if (turn.end) add(TURN, id, turn.id, org, turn.idempotency?.key ?? null, record);
  if (closed) add(REQUEST_CLOSED, before.request!.id, closed);
  const { request } = after;
  if (request && request !== before.request)
    add(
      REQUEST,
      request.id,
      id,
      org,
      request.terms.speaker ?? member,
      kind !== 'child' || request.terms.detached === true,
      'open',
      request.createdAt,
      request.expiresAt,
      JSON.stringify(request),
    );
  return rows;
}
