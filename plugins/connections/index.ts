import { Problem, definePlugin, type CallContext, type Caller, type Rights } from 'ffai-agent/sdk';
import { connectionsOf, idOf, settingsOf, type Connection, type Used } from './catalog.ts';
import { Grants } from './grants.ts';
import { connectionRoutes } from './routes.ts';

export default definePlugin<keyof Used>((used) => {
  const grants = new Grants(used);

  async function lookUp(
    caller: Caller,
    plugin: string,
    matches: (connection: Connection) => boolean,
  ): Promise<[Rights, Connection] | undefined> {
    const rights = await used.callers.rights(caller);
    if (!rights) throw new Problem(403, 'not_a_member', 'The member has been suspended.');
    const connection = (await connectionsOf(used, rights, plugin)).find(matches);
    return connection && [rights, connection];
  }

  const byId = (caller: Caller, id: string): ReturnType<typeof lookUp> =>
    lookUp(caller, id.split('.')[0]!, (connection) => idOf(connection) === id);

  async function find(
    call: CallContext,
    plugin: string,
    matches: (connection: Connection) => boolean,
  ): Promise<{ connection: Connection; token: string | undefined } | undefined> {
    const found = await lookUp(call.caller, plugin, matches);
    if (!found) return undefined;
    const isShared = found[1].spec.kind === 'shared';
    return {
      connection: found[1],
      token: isShared ? (await settingsOf(used, ...found)).secret : await grants.tokenFor(...found, call.signal),
    };
  }

  return {
    services: {
      credentials: {
        async for(plugin, call, { host }) {
          const found = await find(call, plugin, ({ spec }) => spec.hosts.includes(host));
          if (!found) return undefined;
          const { title, header, prefix = header ? '' : 'Bearer ' } = found.connection.spec;
          if (found.token === undefined)
            throw new Problem(
              409,
              'not_connected',
              `The member has yet to connect ${title}. A tool that names its "connection" asks them to.`,
            );
          return { headers: { [header ?? 'authorization']: prefix + found.token }, values: [found.token] };
        },
        async tokenOf(caller, id, signal) {
          const found = await byId(caller, id);
          return found && grants.tokenFor(...found, signal);
        },
        async refused(caller, id, token, scope) {
          const found = await byId(caller, id);
          if (found) await grants.refused(...found, token, scope);
        },
      },
    },
    gates: {
      async connect(tool, call) {
        const found = await find(call, tool.plugin.id, ({ name }) => name === tool.connection);
        if (!found)
          throw new Problem(
            409,
            'not_set_up',
            `The tool names the connection "${tool.connection}", which its plugin does not have.`,
          );
        const { title, kind } = found.connection.spec;
        return found.token === undefined
          ? { kind: 'connect', connection: idOf(found.connection), title, method: kind === 'apiKey' ? kind : 'browser' }
          : undefined;
      },
    },
    routes: connectionRoutes(used, grants),
  };
});
