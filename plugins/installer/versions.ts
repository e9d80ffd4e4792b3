// The stored versions of outside plugins.
import { Problem, type LockEntry, type Services } from 'ffai-agent/sdk';

export const CHANGED = 'packages.changed';

export interface Version {
  id: string;
  version: string;
  digest: string;
  runtime: LockEntry['runtime'];
  grants: string[];
}

export interface Versions {
  query<Row>(sql: string, ...values: unknown[]): Promise<Row[]>;
  /** These two give the newest first. */
  all(): Promise<Version[]>;
  versionsOf(id: string): Promise<Version[]>;
  drop(version: string): Promise<unknown>;
  /** Has every replica load what is stored now. */
  announce(): Promise<void>;
  /** Returns the version that runs from now on. */
  rollBack(id: string): Promise<Version>;
  remove(id: string): Promise<void>;
}

export const notAdded = (id: string): Problem =>
  new Problem(404, 'not_found', `No plugin "${id}" has been added. \`ffai plugin list\` shows those that have.`);

export function versionsIn({ database, bus, contributions }: Pick<Services, 'database' | 'bus' | 'contributions'>): Versions {
  const query: Versions['query'] = (sql, ...values) => database.unscoped().query(sql, values);
  const all: Versions['all'] = () => query('select id, version, digest, runtime, grants from packages order by version desc');
  const versionsOf: Versions['versionsOf'] = async (id) => (await all()).filter((version) => version.id === id);
  const drop: Versions['drop'] = (version) => query('delete from packages where version = $1', version);

  async function announce(): Promise<void> {
    await contributions.reload();
    bus.publish(CHANGED, null);
  }

  return {
    query,
    all,
    versionsOf,
    drop,
    announce,
    async rollBack(id) {
      const [current, earlier] = await versionsOf(id);
      if (!current) throw notAdded(id);
      if (!earlier) throw new Problem(409, 'no_earlier_version', `${id} has no earlier version.`);
      await drop(current.version);
      await announce();
      return earlier;
    },
    async remove(id) {
      if ((await versionsOf(id)).length === 0) throw notAdded(id);
      await query('delete from packages where id = $1', id);
      await announce();
    },
  };
}
