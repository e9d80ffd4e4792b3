import { Problem, definePlugin, type CallContext } from 'ffai-agent/sdk';
import { connectionsOf, idOf, settingsOf, type Connection, type Used } from './catalog.ts';
import { Grants } from './grants.ts';
import { connectionRoutes } from './routes.ts';

export default definePlugin<keyof Used>((used) => {
  const grants = new Grants(used);

  async function find(
    call: CallContext,
    plugin: string,
    matches: (connection: Connection) => boolean,
  ): Promise<{ connection: Connection; token: string | undefined } | undefined> {
    const rights = await used.callers.rights(call.caller);
    if (!rights) throw new Problem(403, 'not_a_member', 'The member has been suspended.');
    const connection = connectionsOf(used, rights).find((candidate) => candidate.plugin.id === plugin && matches(candidate));
    return (
      connection && {
        connection,
        token:
          connection.spec.kind === 'shared'
            ? (await settingsOf(used, rights, connection)).secret
            : await grants.tokenFor(rights, connection, call.signal),
      }
    );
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
