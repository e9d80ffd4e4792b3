import {
  Problem,
  SECRET_REFERENCE,
  notFound,
  pageByName,
  referenceIn,
  type Caller,
  type Handlers,
  type RouteRequest,
} from 'ffai-agent/sdk';
import { definitionOf, secretNameOf } from './definition.ts';
import { ServerRows, ToolRows, type ClientUsed, type Definition, type Health } from './entities.ts';
import { LIMITS } from './limits.ts';
import { classOf, publicName } from './offer.ts';
import { addressOf, digest, labelOf, shownUrl, type Server, type ServersOf } from './servers.ts';
import type { Upstream } from './upstream.ts';

const listerOf = (request: RouteRequest): Caller | undefined =>
  request.principal?.kind === 'member' ? request.caller : undefined;

const hasOwnSecret = (name: string, definition?: Definition): boolean =>
  definition?.auth?.secret === SECRET_REFERENCE + secretNameOf(name);

/** Without the values that may be secret. */
const inTheOpen = ({ url, env, auth, ...rest }: Definition): Definition & { variables?: string[] } => ({
  ...rest,
  url: url && shownUrl(url),
  auth: auth && { ...auth, secret: referenceIn(auth.secret) && auth.secret },
  variables: env && Object.keys(env),
});

export async function serverNamed(serversOf: ServersOf, { org, params }: RouteRequest): Promise<Server> {
  const server = (await serversOf(org)).get(params.name!);
  if (!server) throw notFound('MCP server');
  return server;
}

export function serverRoutes(used: ClientUsed, serversOf: ServersOf, upstream: () => Promise<Upstream>): Handlers['routes'] {
  const { database, snapshots, vault, audit, redaction } = used;

  async function shown({ org, name, address, definition, plugin, flaw, tools }: Server): Promise<object> {
    const row = await database.scoped(org).table(ServerRows).findOne({ name, address });
    const health: Health = flaw ? { state: 'failing', error: flaw } : (row?.health ?? { state: 'unlisted' });
    const usable = tools.filter(({ listed }) => !listed.flaw);
    return {
      name,
      enabled: true,
      ...inTheOpen(definition),
      args: definition.args?.map(redaction.text),
      plugin: plugin?.id,
      health: { ...health, checkedAt: row?.checkedAt },
      listedBy: row?.listedBy ?? undefined,
      counts: {
        tools: usable.length,
        unclassed: usable.filter((tool) => !classOf(tool)).length,
        flawed: tools.length - usable.length,
      },
    };
  }

  async function withTools(request: RouteRequest): Promise<object> {
    const server = await serverNamed(serversOf, request);
    const tools = server.tools.filter(({ listed }) => !listed.flaw).map(({ name }) => publicName(server.name, name));
    return { ...(await shown(server)), tools };
  }

  function refuseBrought(server: Server | undefined): void {
    if (server?.plugin)
      throw new Problem(409, 'brought_by_plugin', `The plugin ${server.plugin.id} brings this server. Change it there.`);
  }

  return {
    async listServers({ org, page }) {
      const { items, nextCursor } = pageByName([...(await serversOf(org)).values()], page, ({ name }) => name);
      return { items: await Promise.all(items.map(shown)), nextCursor };
    },

    getServer: withTools,

    async putServer(request) {
      const [org, name, { actor }] = [request.org.id, request.params.name!, request];
      const before = (await serversOf(request.org)).get(name);
      refuseBrought(before);
      const { definition, fresh } = await definitionOf(request, before?.definition);
      const server: Server = { org, name, definition, address: addressOf(definition), tools: before?.tools ?? [] };
      const way = ({ url, transport, command, args, env, auth }: Definition): string =>
        digest({ url, transport, command, args, env, auth });
      const isSameWay = before !== undefined && fresh === undefined && way(before.definition) === way(definition);
      const { lists, links } = await upstream();
      // The admin's grant is for the address that is stored.
      const lister = before?.address === server.address ? listerOf(request) : undefined;
      const isOff = isSameWay && definition.enabled === false;
      const listing = isOff ? { health: { state: 'unlisted' as const } } : await lists.fetch(server, lister, fresh);
      const [isDry, isFailing] = [request.query.dryRun === 'true', listing.health.state === 'failing'];
      if (isDry || isOff || isFailing) links.forget(org, name);
      if (isFailing && (isDry || !isSameWay))
        throw (
          listing.refusal ??
          new Problem(422, 'mcp_unreachable', `The server's tools could not be listed. ${listing.health.error}`)
        );
      if (isDry) {
        const tools = listing.tools?.filter(({ listed }) => !listed.flaw).map((tool) => publicName(name, tool.name));
        return { name, health: listing.health, tools: tools ?? [] };
      }
      await snapshots.change(org, database.scoped(org), async (store) => {
        await lists.keep(store, server, listing, actor, { ...definition, url: definition.url && shownUrl(definition.url) });
        if (!before && (await store.table(ServerRows).count({})) > LIMITS.servers)
          throw new Problem(409, 'too_many_servers', `There can be at most ${LIMITS.servers} MCP servers. Delete one first.`);
        await vault.keepPrivate(org, labelOf(name), definition.url?.includes('?') ? definition.url : undefined, store);
        if (fresh !== undefined) await vault.put(org, secretNameOf(name), fresh, actor, store);
        else if (hasOwnSecret(name, before?.definition) && !hasOwnSecret(name, definition))
          await vault.remove(org, secretNameOf(name), actor, store);
        const { url, command, transport, auth, enabled, timeoutMs } = inTheOpen(definition);
        const payload = {
          server: name,
          origin: url && new URL(url).origin,
          command,
          transport,
          auth: auth?.kind,
          reference: auth?.secret,
          enabled,
          timeoutMs,
        };
        await audit.append({ org, actor, type: 'mcp.server_saved', payload }, store);
      });
      return withTools(request);
    },

    async removeServer(request) {
      const [server, { actor }] = [await serverNamed(serversOf, request), request];
      const { org, name, definition } = server;
      refuseBrought(server);
      if (definition.command !== undefined && actor !== 'operator')
        throw new Problem(
          403,
          'forbidden',
          'Only the operator can remove a server that runs as a program. You can switch its tools off.',
        );
      await snapshots.change(org, database.scoped(org), async (store) => {
        await store.table(ServerRows).delete({ name });
        await store.table(ToolRows).delete({ server: name });
        await vault.keepPrivate(org, labelOf(name), undefined, store);
        if (hasOwnSecret(name, definition)) await vault.remove(org, secretNameOf(name), actor, store);
        await audit.append({ org, actor, type: 'mcp.server_deleted', payload: { server: name } }, store);
      });
      (await upstream()).links.forget(org, name);
    },

    async testServer(request) {
      await (await upstream()).lists.check(await serverNamed(serversOf, request), listerOf(request), request.actor);
      return withTools(request);
    },
  };
}
