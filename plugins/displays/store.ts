import { randomUUID } from 'node:crypto';
import { Problem, isUuid, notFound, pageOf } from 'ffai-agent/sdk';
import type { CallContext, Caller, Database, Page, RouteRequest, ShownDisplay, Where } from 'ffai-agent/sdk';
import type { Built } from './build.ts';
import { DisplayRows, Versions, type DisplayRow, type Version } from './entities.ts';
import { MOST } from './limits.ts';

export type Item = Pick<DisplayRow, 'id' | 'session' | 'title' | 'versions' | 'updatedAt'>;

let lastMs = 0;

/** A version 7 UUID, so that ids sort by age. */
export function newId(): string {
  const time = (lastMs = Math.max(Date.now(), lastMs + 1)).toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}

export class DisplayStore {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Adds a version, which is the first unless the display exists. */
  keep(
    { caller, session }: CallContext,
    id: string,
    author: Pick<DisplayRow, 'byModel' | 'plugin'>,
    { title, text, surface }: Built,
  ): Promise<ShownDisplay> {
    const [{ org, member }, now] = [caller, new Date()];
    return this.#database.scoped(org).transaction(async (store) => {
      const rows = store.table(DisplayRows);
      const own = { id, member, session: session.id, byModel: author.byModel };
      const version = ((await rows.findOne(own))?.versions ?? 0) + 1;
      const latest = { title, versions: version, updatedAt: now };
      await (version === 1 ? rows.insert({ ...own, ...author, org, ...latest }) : rows.update(own, latest));
      await store.table(Versions).insert({ display: id, version, org, title, text, surface, createdAt: now });
      return { id, version, title, text };
    });
  }

  async get({ org, member }: Caller, id: string, where?: Where<DisplayRow>): Promise<DisplayRow> {
    const row =
      isUuid(id) &&
      (await this.#database
        .scoped(org)
        .table(DisplayRows)
        .findOne({ ...where, id, member }));
    if (!row) throw notFound('display');
    return row;
  }

  async version({ org, id, versions }: Pick<DisplayRow, 'org' | 'id' | 'versions'>, version = versions): Promise<Version> {
    const row = version <= MOST.versions && (await this.#database.scoped(org).table(Versions).findOne({ display: id, version }));
    if (!row) throw notFound('version of the display');
    return row;
  }

  /** The model reads only what it made in this session: another's folder may limit where its content goes. */
  async ofModel({ caller, session }: CallContext, id: string, version?: number): Promise<Version> {
    return this.version(await this.get(caller, id, { session: session.id, byModel: true }), version);
  }

  async list({ org, member }: Caller, { cursor, limit }: RouteRequest['page'], session?: string): Promise<Page<Item>> {
    const where = { member, ...(session && { session }), ...(cursor && { id: { $lt: cursor } }) };
    const rows = await this.#database
      .scoped(org)
      .table(DisplayRows)
      .find(where, { orderBy: { id: 'desc' }, limit: limit + 1 });
    const items = rows.map((row) => ({
      id: row.id,
      session: row.session,
      title: row.title,
      versions: row.versions,
      updatedAt: row.updatedAt,
    }));
    return pageOf(items, limit, ({ id }) => id);
  }

  async delete({ org, id }: DisplayRow): Promise<void> {
    await this.#database.scoped(org).table(DisplayRows).delete({ id });
  }
}

export function checkRoomAfter({ version }: Version): void {
  if (version >= MOST.versions)
    throw new Problem(409, 'too_many_versions', `A display has at most ${MOST.versions} versions. Render a new one.`);
}
