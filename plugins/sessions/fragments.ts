// A commit as rows of the group commit.
import type { BatchRow, Commit, Fragment } from 'ffai-agent/sdk';

export const LEASE = "interval '15 seconds'";

/** The check is the fence: the row is locked, and must stand at the epoch and sequence number that the turn knows. */
export const SESSION: Fragment = {
  name: 'session',
  columns: {
    id: 'uuid',
    org: 'uuid',
    member: 'uuid',
    kind: 'text',
    parent: 'uuid',
    title: 'text',
    mode: 'text',
    created_at: 'timestamptz',
    epoch_before: 'int',
    epoch: 'int',
    events_before: 'int',
    events: 'int',
    mac: 'text',
    messages: 'int',
    notes_read: 'int',
    turn: 'uuid',
    turn_record: 'text',
    cap: 'int',
  },
  check: `
    select c.unit,
      case
        when coalesce(s.epoch, 0) <> c.epoch_before or coalesce(s.events, 0) <> c.events_before then 'stale'
        when c.epoch > c.epoch_before and s.lease_until > now() then 'stale'
        when c.cap is null then null
        when row_number() over (partition by c.member, c.cap is null) + (
          select count(*) from sessions l where l.member = c.member and l.turn is not null and l.kind <> 'child' and l.lease_until > now()
        ) > c.cap then 'capacity'
      end,
      nullif(concat(case when s.notes > c.notes_read then 'notes ' end, case when s.cancelled_turn = c.turn then 'cancelled' end), '')
    from $rows c
    left join lateral (select epoch, events, notes, lease_until, cancelled_turn from sessions where id = c.id for no key update) s on true`,
  write: `
    insert into sessions as s (id, org, member, kind, parent, title, mode, created_at, epoch, events, mac, messages, notes, turn, turn_record, lease_until)
    select id, org, member, kind, parent, title, mode, created_at, epoch, events, decode(mac, 'hex'), messages, notes_read, turn, turn_record,
      case when turn is not null then now() + ${LEASE} end
    from $rows r
    on conflict (id) do update set title = coalesce(excluded.title, s.title), mode = excluded.mode, epoch = excluded.epoch,
      events = excluded.events, mac = excluded.mac, messages = excluded.messages, notes = s.notes - excluded.notes,
      turn = excluded.turn, turn_record = excluded.turn_record, lease_until = excluded.lease_until`,
};

const MESSAGE: Fragment = {
  name: 'message',
  columns: { session: 'uuid', seq: 'int', salt: 'uuid', body: 'text' },
  write: 'insert into messages (session, seq, salt, body) select session, seq, salt, body from $rows r',
};

/** Every commit has an event, so this table's key also decides between two that create the same session at once. */
const EVENT: Fragment = {
  name: 'session_event',
  columns: { session: 'uuid', seq: 'int', mac: 'text', event: 'text', salt: 'uuid', detail: 'text' },
  write:
    "insert into session_events (session, seq, mac, event, salt, detail) select session, seq, decode(mac, 'hex'), event, salt, detail from $rows r",
};

const TURN: Fragment = {
  name: 'turn',
  columns: { session: 'uuid', id: 'uuid', key: 'text', record: 'text' },
  write: 'insert into turns (session, id, idempotency_key, record) select session, id, key, record from $rows r',
};

const REQUEST_OPENED: Fragment = {
  name: 'request_opened',
  columns: {
    id: 'uuid',
    session: 'uuid',
    member: 'uuid',
    in_inbox: 'boolean',
    created_at: 'timestamptz',
    expires_at: 'timestamptz',
    body: 'text',
  },
  write: `insert into requests (id, session, member, in_inbox, state, created_at, expires_at, body)
    select id, session, member, in_inbox, 'open', created_at, expires_at, body from $rows r`,
};

const REQUEST_CLOSED: Fragment = {
  name: 'request_closed',
  columns: { id: 'uuid', state: 'text' },
  write: "update requests set state = r.state, body = '{}' from $rows r where requests.id = r.id",
};

const NOTE_READ: Fragment = {
  name: 'note_read',
  columns: { id: 'uuid' },
  write: 'delete from notes using $rows r where notes.id = r.id',
};

export function rowsOf({ before, after, turn, acquire, messages, events, closed, notesRead, rows: others }: Commit): BatchRow[] {
  const { id, org, member, kind, parent = null, title, mode, createdAt } = after.info;
  const rows = [...others];
  const add = (fragment: Fragment, ...values: BatchRow['values']): number => rows.push({ fragment, values });
  const record = JSON.stringify(turn);
  const fence = [before.epoch, after.epoch, before.head.seq, after.head.seq, after.head.mac];
  const lease = turn.end ? [null, null] : [turn.id, record];
  add(
    SESSION,
    id,
    org,
    member,
    kind,
    parent,
    acquire ? JSON.stringify(title) : null,
    mode,
    createdAt,
    ...fence,
    after.messages.length,
    notesRead.length,
    ...lease,
    acquire?.cap ?? null,
  );
  for (const { seq, salt, text } of messages) add(MESSAGE, id, seq, salt, text);
  for (const { seq, mac, json, detail } of events) add(EVENT, id, seq, mac, json, detail?.salt ?? null, detail?.text ?? null);
  for (const note of notesRead) add(NOTE_READ, note);
  if (turn.end) add(TURN, id, turn.id, turn.idempotency?.key ?? null, record);
  if (closed) add(REQUEST_CLOSED, before.request!.id, closed);
  const { request } = after;
  if (request && request !== before.request)
    add(REQUEST_OPENED, request.id, id, member, kind !== 'child', request.createdAt, request.expiresAt, JSON.stringify(request));
  return rows;
}
