import {
  Problem,
  leavesOf,
  resolveConfig,
  type ConnectionSpec,
  type PluginInfo,
  type Rights,
  type Services,
  type SourcedConnection,
} from 'ffai-agent/sdk';

export type Used = Pick<
  Services,
  | 'database'
  | 'contributions'
  | 'callers'
  | 'secrets'
  | 'vault'
  | 'egress'
  | 'turns'
  | 'sessions'
  | 'http'
  | 'keys'
  | 'audit'
  | 'redaction'
  | 'log'
>;

export interface Connection {
  readonly plugin: PluginInfo;
  readonly name: string;
  readonly spec: ConnectionSpec & Partial<Pick<SourcedConnection['spec'], 'resource'>>;
}

export const idOf = ({ plugin, name }: Connection): string => `${plugin.id}.${name}`;

/** Those in manifests and those from sources, of one plugin or of all. */
export async function connectionsOf({ contributions }: Used, rights: Rights, pluginId?: string): Promise<Connection[]> {
  const counts = ({ plugin }: { plugin: PluginInfo }): boolean => (pluginId ?? plugin.id) === plugin.id && plugin.isOn(rights);
  const sourced = contributions
    .list('connectionSources')
    .filter(counts)
    .map(async ({ plugin, load }) => (await (await load())(rights)).map((connection) => ({ ...connection, plugin })));
  return [...contributions.list('connections').filter(counts), ...(await Promise.all(sourced)).flat()];
}

/** The spec with each `config:FIELD` replaced by what the organisation has set there. */
export async function settingsOf({ secrets }: Used, { org }: Rights, connection: Connection): Promise<Connection['spec']> {
  if (connection.spec.resource) return connection.spec;
  const config = leavesOf(resolveConfig(connection.plugin.configFor(org), await secrets.of(org.id)));
  const entries = Object.entries(connection.spec).map(([key, value]: [string, unknown]) => {
    const field = typeof value === 'string' && value.startsWith('config:') ? value.slice('config:'.length) : undefined;
    if (field === undefined) return [key, value];
    if (config.get(field) === undefined)
      throw new Problem(409, 'not_set_up', `An admin must set "${field}" in the config of the plugin ${connection.plugin.id}.`);
    return [key, config.get(field)];
  });
  return Object.fromEntries(entries) as ConnectionSpec;
}
