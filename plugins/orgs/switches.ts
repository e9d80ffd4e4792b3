import { Problem, notFound, pageOf } from 'ffai-agent/sdk';
import type { Handlers, JsonObject, PluginInfo, Services } from 'ffai-agent/sdk';
import { PluginSettings } from './entities.ts';

const stateOf = (plugin: PluginInfo, enabled: boolean): JsonObject & { id: string } => ({
  id: plugin.id,
  version: plugin.manifest.version,
  description: plugin.manifest.description,
  enabled,
  required: plugin.lock.use === 'required',
  active: plugin.active,
});

/** Both routes reload first, so that a plugin can be switched on the moment `ffai plugin add` returns. */
export const switchRoutes = ({
  database,
  snapshots,
  contributions,
  audit,
}: Pick<Services, 'database' | 'snapshots' | 'contributions' | 'audit'>): Handlers['routes'] => ({
  async listPlugins({ org, page: { cursor = '', limit } }) {
    await contributions.reload();
    const states = contributions
      .plugins()
      .filter(({ id }) => id > cursor)
      .map((plugin) => stateOf(plugin, plugin.isOn(org)));
    return pageOf(
      states.sort((a, b) => (a.id < b.id ? -1 : 1)),
      limit,
      ({ id }) => id,
    );
  },

  async setPlugin({ org, params, actor, body }) {
    await contributions.reload();
    const plugin = contributions.plugins().find(({ id }) => id === params.id);
    if (!plugin) throw notFound('plugin');
    const { enabled, config: given } = await body<{ enabled: boolean; config?: JsonObject }>();
    if (!enabled && plugin.lock.use === 'required')
      throw new Problem(409, 'plugin_required', `The plugin ${plugin.id} is required, so it cannot be switched off.`);

    await snapshots.change(org.id, database.scoped(org.id), async (store) => {
      const config = given ?? (await store.table(PluginSettings).findOne({ plugin: plugin.id }))?.config ?? {};
      const problem = enabled || given ? plugin.checkConfig(config) : undefined;
      if (problem) throw new Problem(400, 'invalid_config', problem);
      await store.table(PluginSettings).upsert({ org: org.id, plugin: plugin.id, enabled, config });
      await audit.append(
        { org: org.id, actor, type: 'plugin.set', payload: { plugin: plugin.id, enabled, fields: given && Object.keys(given) } },
        store,
      );
    });
    return stateOf(plugin, enabled);
  },
});
