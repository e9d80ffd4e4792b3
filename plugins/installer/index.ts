import { resolve } from 'node:path';
import { definePlugin, type CliCall } from 'ffai-agent/sdk';
import { pack } from './archive.ts';
import { packagesIn } from './packages.ts';

const CHANGED = 'packages.changed';
const CHECK_EVERY_MS = 5000;

const SAVE = `insert into packages (id, digest, grants, archive) values ($1, $2, $3, $4)
  on conflict (id) do update set digest = excluded.digest, grants = excluded.grants, archive = excluded.archive`;

export default definePlugin<'database' | 'bus' | 'contributions' | 'settings' | 'log'>((services) => {
  const { database, bus, contributions, log } = services;
  let timer: NodeJS.Timeout | undefined;
  const reload = (): void =>
    void contributions.reload().catch((err: unknown) => log.warn({ err }, 'The installed plugins could not be listed.'));

  async function add({ args, options, cwd, print }: CliCall): Promise<void> {
    const folder = resolve(cwd, args[0]!);
    await contributions.reload();
    const { manifest, grants } = contributions.inspect(folder, 'process');
    if (!options.trust)
      throw new Error(
        'This release has no sandbox for plugins. Pass --trust to run this one inside the server, with all that the server can reach.',
      );
    const { digest, archive } = pack(folder);
    const store = database.unscoped();
    const [before] = await store.query<object>('select id, digest, grants, archive from packages where id = $1', [manifest.id]);
    await store.query(SAVE, [manifest.id, digest, grants, archive]);
    try {
      await contributions.reload();
      const reason = contributions.broken().get(manifest.id);
      if (reason) throw new Error(reason);
      await database.migrate();
    } catch (error) {
      await (before
        ? store.query(SAVE, Object.values(before))
        : store.query('delete from packages where id = $1', [manifest.id]));
      await contributions.reload();
      throw error;
    } finally {
      bus.publish(CHANGED, null);
    }
    print(`${before ? 'Replaced' : 'Added'} ${manifest.id} ${manifest.version} as a trusted plugin (sha256 ${digest}).`);
    if (grants.length > 0) print(`It is granted: ${grants.join(', ')}.`);
    if (!before)
      print(
        `It is off in each organisation until an admin sends {"enabled": true} to PUT /api/orgs/{org}/plugins/${manifest.id}.`,
      );
  }

  async function list({ print }: CliCall): Promise<void> {
    await contributions.reload();
    const rows = contributions
      .plugins()
      .map(({ id, manifest, lock }) => [
        id,
        manifest.version,
        lock.digest?.slice(0, 12) ?? 'bundled',
        lock.use ?? 'off',
        manifest.description,
      ]);
    for (const [id, reason] of contributions.broken()) rows.push([id, '', '', 'broken', reason]);
    rows.unshift(['PLUGIN', 'VERSION', 'SOURCE', 'DEFAULT', 'DESCRIPTION']);
    const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
    for (const row of rows)
      print(
        row
          .map((cell, column) => cell.padEnd(widths[column]!))
          .join('  ')
          .trimEnd(),
      );
  }

  return {
    services: { packages: packagesIn(services) },
    cli: { 'plugin add': add, 'plugin list': list },
    startup: {
      async follow() {
        await database.migrate();
        if (database.embedded) return;
        bus.subscribe(CHANGED, reload);
        timer = setInterval(reload, CHECK_EVERY_MS).unref();
      },
    },
    stop: () => clearInterval(timer),
  };
});
