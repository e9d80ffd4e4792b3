// Adding, upgrading, rolling back and removing. A change that leaves the plugin broken is undone.
import { hash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CliCall, Handlers, LockEntry, Services } from 'ffai-agent/sdk';
import { pack } from './archive.ts';

export const CHANGED = 'packages.changed';
const KEPT_VERSIONS = 5;

const SAVE = `insert into packages (id, digest, runtime, grants, archive, position)
  values ($1, $2, $3, $4, $5, coalesce((select min(position) from packages where id = $1), nextval('package_versions'))) returning version`;
const PRUNE = `delete from packages where id = $1 and version not in
  (select version from packages where id = $1 order by version desc limit ${KEPT_VERSIONS})`;

interface Version {
  version: string;
  digest: string;
  runtime: LockEntry['runtime'];
  grants: string[];
}

export function changesBy(services: Pick<Services, 'database' | 'bus' | 'contributions' | 'builder'>): Handlers['cli'] {
  const { database, bus, contributions, builder } = services;
  const query = <Row>(sql: string, ...values: unknown[]): Promise<Row[]> => database.unscoped().query<Row>(sql, values);
  const versionsOf = (id: string): Promise<Version[]> =>
    query('select version, digest, runtime, grants from packages where id = $1 order by version desc', id);
  const drop = (version: string): Promise<unknown> => query('delete from packages where version = $1', version);
  const notAdded = (id: string): Error =>
    new Error(`No plugin "${id}" has been added. \`ffai plugin list\` shows those that have.`);

  async function announce(): Promise<void> {
    await contributions.reload();
    bus.publish(CHANGED, null);
  }

  async function install({ args, options, cwd, print }: CliCall, isUpgrade: boolean): Promise<void> {
    const runtime = options.trust ? 'process' : 'isolate';
    await contributions.reload();
    const path = resolve(cwd, args[0]!);
    if (
      options.sha256 &&
      !(statSync(path).isFile() && hash('sha256', readFileSync(path)) === String(options.sha256).toLowerCase())
    )
      throw new Error(`${path} is not the tarball that has that SHA-256. Nothing was added.`);
    const { manifest, grants, digest, archive } = await builder.withBuilt(path, runtime, (folder, inspected) => ({
      ...inspected,
      ...pack(folder),
    }));
    const { id } = manifest;
    const [before] = await versionsOf(id);
    if (isUpgrade && !before) throw notAdded(id);
    if (isUpgrade && before!.runtime === 'process' && !options.trust)
      throw new Error(`${id} runs as trusted code. Pass --trust to trust this version too.`);

    const kept = before?.grants.filter((grant) => grant.startsWith('private:')) ?? [];
    const allowed = builder.privateGrants(options.allowPrivate, grants);
    const fresh = grants.filter((grant) => !before?.grants.includes(grant));
    if (before && fresh.length > 0 && !options.grant)
      throw new Error(`${id} ${manifest.version} asks for more: ${fresh.join(', ')}. Pass --grant to give it that.`);
    const granted = [...new Set([...grants, ...kept, ...allowed])];

    const [saved] = await query<Version>(SAVE, id, digest, runtime, granted, archive);
    try {
      await contributions.reload();
      const reason = contributions.broken().get(id);
      if (reason) throw new Error(reason);
      await database.migrate();
    } catch (error) {
      await drop(saved!.version);
      throw error;
    } finally {
      await announce();
    }
    await query(PRUNE, id);
    print(
      `${before ? 'Replaced' : 'Added'} ${id} ${manifest.version} as a ${options.trust ? 'trusted' : 'sandboxed'} plugin (digest ${digest}).`,
    );
    if (granted.length > 0) print(`It is granted: ${granted.join(', ')}.`);
    if (before && fresh.length > 0) print(`New among those: ${fresh.join(', ')}.`);
    if (!before)
      print(`It is off in each organisation until an admin sends {"enabled": true} to PUT /api/orgs/{org}/plugins/${id}.`);
  }

  return {
    'plugin add': (call) => install(call, false),
    'plugin upgrade': (call) => install(call, true),
    async 'plugin rollback'({ args: [id], print }) {
      const [current, earlier] = await versionsOf(id!);
      if (!current) throw notAdded(id!);
      if (!earlier) throw new Error(`${id} has no earlier version.`);
      await drop(current.version);
      await announce();
      print(`${id} is back at digest ${earlier.digest}, as a ${earlier.runtime === 'process' ? 'trusted' : 'sandboxed'} plugin.`);
    },
    async 'plugin remove'({ args: [id], print }) {
      if ((await query('delete from packages where id = $1 returning id', id)).length === 0) throw notAdded(id!);
      await announce();
      print(`Removed ${id}. Its data and each organisation's settings for it stay, for when it is added again.`);
    },
  };
}
