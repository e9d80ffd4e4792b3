import { definePlugin, type CliCall } from 'ffai-agent/sdk';
import { changesBy } from './changes.ts';
import { packagesIn } from './packages.ts';
import { routesFor } from './routes.ts';
import { CHANGED, versionsIn } from './versions.ts';

const CHECK_EVERY_MS = 5000;

export default definePlugin<'database' | 'bus' | 'contributions' | 'builder' | 'settings' | 'log'>((services) => {
  const { database, bus, contributions, log } = services;
  const versions = versionsIn(services);
  let timer: NodeJS.Timeout | undefined;
  const reload = (): void =>
    void contributions.reload().catch((err: unknown) => log.warn({ err }, 'The installed plugins could not be listed.'));

  async function list({ print }: CliCall): Promise<void> {
    await contributions.reload();
    const rows = contributions
      .plugins()
      .map(({ id, manifest, lock }) => [
        id,
        manifest.version,
        lock.digest?.slice(0, 12) ?? 'bundled',
        lock.use ?? 'off',
        lock.runtime,
        manifest.description,
      ]);
    for (const [id, reason] of contributions.broken()) rows.push([id, '', '', 'broken', '', reason]);
    rows.unshift(['PLUGIN', 'VERSION', 'SOURCE', 'DEFAULT', 'RUNTIME', 'DESCRIPTION']);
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
    cli: { ...changesBy(services, versions), 'plugin list': list },
    routes: routesFor(services, versions),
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
