import {
  Problem,
  leavesOf,
  resolveConfig,
  type ConnectionSpec,
  type Contribution,
  type Rights,
  type Services,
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
  | 'log'
>;

export type Connection = Contribution<'connections'>;

export const idOf = ({ plugin, name }: Connection): string => `${plugin.id}.${name}`;

export const connectionsOf = ({ contributions }: Used, rights: Rights): Connection[] =>
  contributions.list('connections').filter(({ plugin }) => plugin.isOn(rights));

/** The spec with each `config:FIELD` replaced by what the organisation has set there. */
export async function settingsOf({ secrets }: Used, { org }: Rights, connection: Connection): Promise<ConnectionSpec> {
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
