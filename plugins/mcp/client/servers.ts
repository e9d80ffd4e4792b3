// The servers that an organisation has: its own, and those that its plugins bring.
import { hash } from 'node:crypto';
import { andThen, canonical, leavesOf, memoise } from 'ffai-agent/sdk';
import type { Awaitable, Contribution, Org, PluginInfo } from 'ffai-agent/sdk';
import { ServerRows, ToolRows, type ClientUsed, type Definition, type ServerRow, type ToolRow } from './entities.ts';

export interface Server {
  readonly org: string;
  readonly name: string;
  readonly definition: Definition;
  /** Changes with the place that calls go to. */
  readonly address: string;
  readonly plugin?: PluginInfo;
  /** Why it cannot be used as its plugin is set up. */
  readonly flaw?: string;
  readonly tools: readonly ToolRow[];
}

export const digest = (value: unknown): string => hash('sha256', canonical(value), 'base64url');
export const addressOf = ({ url, command, args }: Definition): string => digest({ url, command, args });
export const isDefined = ({ url, command }: Definition): boolean => (url ?? command) !== undefined;

/** A query can hold a token, so the whole address is one of the vault's private values. */
export const labelOf = (name: string): string => `mcp ${name}`;
export const shownUrl = (url: string): string => url.replace(/\?.*/s, '?…');

function brought({ plugin, name, spec }: Contribution<'mcpServers'>, org: Org): Omit<Server, 'tools'> {
  const config = leavesOf(plugin.configFor(org));
  let flaw: string | undefined;
  const definition = JSON.parse(JSON.stringify(spec), (_key, value: unknown) => {
    if (typeof value !== 'string' || !value.startsWith('config:')) return value;
    const field = value.slice('config:'.length);
    if (!config.has(field)) flaw = `An admin must set "${field}" in the config of the plugin ${plugin.id}.`;
    return String(config.get(field) ?? '');
  }) as Definition;
  const host = URL.parse(definition.url ?? '')?.host;
  if (definition.command === undefined && !plugin.isGranted(`fetch:${host}`))
    flaw ??= `The plugin ${plugin.id} is not granted "fetch:${host ?? definition.url}".`;
  if (definition.command !== undefined && plugin.lock.runtime === 'isolate') flaw = 'A sandboxed plugin cannot start a program.';
  const fullName = name === plugin.id ? name : `${plugin.id}-${name}`;
  return { org: org.id, name: fullName, definition, address: addressOf(definition), plugin, flaw };
}

type Stored = { rows: ServerRow[]; tools: ToolRow[] };
export type ServersOf = (org: Org) => Awaitable<ReadonlyMap<string, Server>>;

export function serverReader({ database, snapshots, vault, contributions }: ClientUsed): ServersOf {
  async function load(org: string): Promise<Stored> {
    const store = database.scoped(org);
    const rows = await store.table(ServerRows).find({}, { orderBy: { name: 'asc' } });
    for (const { name, definition } of rows)
      if (definition.url?.endsWith('?…')) definition.url = await vault.readPrivate<string>(org, labelOf(name));
    const tools = rows.length > 0 ? await store.table(ToolRows).find({ isGone: false }, { orderBy: { name: 'asc' } }) : [];
    return { rows, tools };
  }

  const joined = memoise(({ rows, tools }: Stored) =>
    memoise((entries: readonly Contribution<'mcpServers'>[]) =>
      memoise((org: Org) => {
        const all = [
          ...entries.filter(({ plugin }) => plugin.isOn({ org })).map((entry) => brought(entry, org)),
          ...rows
            .filter(({ definition }) => isDefined(definition))
            .map(({ name, definition, address }) => ({ org: org.id, name, definition, address })),
        ];
        const toolsOf = ({ name, address }: Omit<Server, 'tools'>): ToolRow[] =>
          rows.some((row) => row.name === name && row.address === address) ? tools.filter(({ server }) => server === name) : [];
        return new Map<string, Server>(all.map((server) => [server.name, { ...server, tools: toolsOf(server) }]));
      }),
    ),
  );

  return (org) => andThen(snapshots.read(org.id, load), (stored) => joined(stored)(contributions.list('mcpServers'))(org));
}

export const isUsable = ({ definition, flaw }: Server): boolean => definition.enabled !== false && flaw === undefined;
