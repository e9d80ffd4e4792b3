import { pageByName, type Handlers, type Services } from 'ffai-agent/sdk';
import type { Versions } from './versions.ts';

export const routesFor = ({ contributions }: Pick<Services, 'contributions'>, versions: Versions): Handlers['routes'] => ({
  async list({ page, query: { language = 'en' } }) {
    await contributions.reload();
    const stored = await versions.all();
    const pinned = (id: string): object => {
      const [current, earlier] = stored
        .filter((version) => version.id === id)
        .map(({ digest, runtime, grants }) => ({ digest, runtime, grants }));
      return { bundled: !current, ...current, earlier };
    };
    const working = contributions.plugins().map((plugin) => ({
      id: plugin.id,
      version: plugin.manifest.version,
      description: plugin.translate(plugin.manifest.description, language),
      runtime: plugin.lock.runtime,
      grants: plugin.lock.grants ?? [],
      active: plugin.active,
      ...pinned(plugin.id),
    }));
    const broken = [...contributions.broken()].map(([id, reason]) => ({ id, active: false, broken: reason, ...pinned(id) }));
    return pageByName([...working, ...broken], page, ({ id }) => id);
  },
  rollBack: async ({ params }) => void (await versions.rollBack(params.id!)),
  remove: ({ params }) => versions.remove(params.id!),
});
