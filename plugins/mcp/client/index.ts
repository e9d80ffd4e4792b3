import { Problem, andThen, memoise, type Handlers } from 'ffai-agent/sdk';
import type { ClientUsed } from './entities.ts';
import { connectionsFor, toolsFor } from './offer.ts';
import { serverRoutes } from './server-routes.ts';
import { isUsable, serverReader, type Server } from './servers.ts';
import { toolRoutes } from './tool-routes.ts';
import type { Upstream } from './upstream.ts';

export type { ClientUsed };

/** How often an organisation that is at work has the age of its lists looked at. */
const LOOK_MS = 30_000;

export function clientHandlers(
  used: ClientUsed,
): Pick<Handlers, 'routes' | 'toolSources' | 'executors' | 'connectionSources' | 'stop'> {
  const serversOf = serverReader(used);
  let loading: Promise<Upstream> | undefined;
  const upstream = (): Promise<Upstream> =>
    (loading ??= import('./upstream.js').then(({ Upstream }) => new Upstream(used, serversOf)));
  const looked = memoise((_servers: ReadonlyMap<string, Server>) => ({ at: -Infinity }));

  function refreshLater(servers: ReadonlyMap<string, Server>): void {
    if (servers.size === 0 || Date.now() - looked(servers).at < LOOK_MS) return;
    looked(servers).at = Date.now();
    upstream().then(
      (loaded) => [...servers.values()].filter(isUsable).forEach((server) => loaded.refresh(server, false)),
      (err: unknown) => used.log.error({ err }, 'The MCP client did not load.'),
    );
  }

  return {
    toolSources: {
      servers: (rights) =>
        andThen(serversOf(rights.org), (servers) => {
          refreshLater(servers);
          return toolsFor(servers)(rights);
        }),
    },
    connectionSources: { servers: async (rights) => connectionsFor(await serversOf(rights.org), rights) },
    executors: {
      async mcp(tool, input, call) {
        // Another plugin's manifest can name this executor too, and would pass by the admin's classes and switches.
        const rights = await used.callers.rights(call.caller);
        const servers = rights && (await serversOf(rights.org));
        const offered = servers && toolsFor(servers)(rights).find(({ name }) => name === tool.name);
        if (offered?.effect !== tool.effect)
          throw new Problem(409, 'mcp_changed', 'The tool has just changed, so it was not run.');
        return (await upstream()).call(servers!.get(offered.run!.server as string)!, offered, input, call);
      },
    },
    routes: { ...serverRoutes(used, serversOf, upstream), ...toolRoutes(used, serversOf) },
    stop: async () => (await loading)?.stop(),
  };
}
