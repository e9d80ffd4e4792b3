// Reading a session's row.
import type { Database, ListedSession, SessionInfo, SessionState, StoredRequest, TurnRecord } from 'ffai-agent/sdk';

export interface SessionRow {
  id: string;
  org: string;
  member: string;
  kind: SessionInfo['kind'];
  parent: string | null;
  title: string | null;
  state: string;
  erased: boolean;
  hash: string;
  created_at: string;
  updated_at: string;
  pinned: boolean;
  archived: boolean;
  epoch: number;
  events: number;
  head: string;
  messages: number;
  turn_record: string | null;
  expired: boolean | null;
  request: string | null;
}

const infoOf = ({ id, org, member, kind, parent, title, state, erased, created_at }: SessionRow): SessionInfo => ({
  id,
  org,
  member,
  kind,
  parent: parent ?? undefined,
  title: JSON.parse(title ?? '""') as string,
  ...(JSON.parse(state) as Pick<SessionInfo, 'mode' | 'spent'>),
  erased: erased || undefined,
  createdAt: new Date(created_at).toISOString(),
});

export const listedOf = (row: SessionRow): ListedSession => ({
  ...infoOf(row),
  pinned: row.pinned,
  archived: row.archived,
  updatedAt: new Date(row.updated_at).toISOString(),
});

export type Outline = Omit<SessionState, 'messages' | 'size'> & { readonly messageCount: number };

/** All of a session but its messages, at one instant. */
export async function rowOf(database: Database, id: string): Promise<SessionRow | undefined> {
  const [row] = await database.unscoped().query<SessionRow>(
    `select s.*, encode(mac, 'hex') as head, lease_until <= now() as expired,
       (select body from requests where session = s.id and state = 'open') as request
     from sessions s where id = $1`,
    [id],
  );
  return row;
}

export const outlineIn = (row: SessionRow): Outline => ({
  info: infoOf(row),
  epoch: row.epoch,
  head: { seq: row.events, mac: row.head, hash: row.hash },
  messageCount: row.messages,
  request: row.request === null ? undefined : (JSON.parse(row.request) as StoredRequest),
  lease:
    row.turn_record === null ? undefined : { turn: JSON.parse(row.turn_record) as TurnRecord, expired: row.expired === true },
});

export const outlineOf = (database: Database, id: string): Promise<Outline | undefined> =>
  rowOf(database, id).then((row) => row && outlineIn(row));
