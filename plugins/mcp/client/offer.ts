// Servers' tools as the catalog holds them, and their sign-ins as connections.
import { memoise, type NamedTool, type Rights, type SourcedConnection } from 'ffai-agent/sdk';
import type { Effect, ToolRow } from './entities.ts';
import { LIMITS } from './limits.ts';
import { isUsable, type Server } from './servers.ts';

type Servers = ReadonlyMap<string, Server>;

export const publicName = (server: string, name: string): string => `mcp__${server}__${name}`;

/** A class holds only for the very description that the admin saw. */
export const classOf = ({ classed, digest, listed }: ToolRow): Effect | undefined =>
  classed.digest === digest ? classed.effect : listed.reader ? 'read' : undefined;

function toolOf({ name: server, definition, tools }: Server, row: ToolRow): NamedTool {
  const { described, input, output, reader } = row.listed;
  return {
    name: publicName(server, row.name),
    description: (described.description || described.title || described.name).slice(0, LIMITS.descriptionChars),
    effect: classOf(row) ?? 'destructive',
    unvetted: classOf(row) === undefined,
    input: input as NamedTool['input'],
    external: true,
    timeoutMs: definition.timeoutMs ?? LIMITS.callMs,
    exposure: reader || tools.length > LIMITS.directTools ? 'deferred' : 'direct',
    keywords: [described.name, described.title ?? ''],
    executor: 'mcp',
    run: { server, tool: described.name, title: described.title, outputSchema: output, reader },
    ...(definition.auth?.kind === 'oauth' && { connection: server }),
  };
}

const usableBy = (servers: Servers, rights: Rights): Server[] =>
  [...servers.values()].filter((server) => isUsable(server) && (server.plugin?.isOn(rights) ?? true));

/** Members with the same roles share one array. */
const byRoles = memoise((_servers: Servers) => new Map<string, NamedTool[]>());

export const toolsFor = memoise((servers: Servers) =>
  memoise((rights: Rights): readonly NamedTool[] => {
    const [{ roles }, known] = [rights.member, byRoles(servers)];
    const isOffered = (row: ToolRow): boolean =>
      row.enabled && !row.listed.flaw && (row.roles.length === 0 || row.roles.some((role) => roles.includes(role)));
    const key = JSON.stringify(roles);
    if (!known.has(key))
      known.set(
        key,
        usableBy(servers, rights).flatMap((server) => server.tools.filter(isOffered).map((row) => toolOf(server, row))),
      );
    return known.get(key)!;
  }),
);

export const connectionsFor = (servers: Servers, rights: Rights): SourcedConnection[] =>
  usableBy(servers, rights).flatMap(({ name, plugin, definition: { url, auth } }) => {
    if (auth?.kind !== 'oauth' || !url) return [];
    const [{ clientId, secret, scopes }, { host, origin, pathname }] = [auth, new URL(url)];
    const resource = (origin + pathname).replace(/^ws/, 'http');
    const privateHost = plugin?.isGranted(`private:${host}`) ? host : undefined;
    return [{ name, spec: { title: name, kind: 'oauth', hosts: [host], resource, privateHost, clientId, secret, scopes } }];
  });
