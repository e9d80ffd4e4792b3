import { Problem, pageByName, type Handlers } from 'ffai-agent/sdk';
import { ToolRows, type ClientUsed, type Effect, type ToolRow } from './entities.ts';
import { classOf, publicName } from './offer.ts';
import { replaceTools } from './rows.ts';
import { serverNamed } from './server-routes.ts';
import type { ServersOf } from './servers.ts';

interface Change {
  name: string;
  /** Of the description that the admin read. */
  digest?: string;
  effect?: Effect | null;
  enabled?: boolean;
  roles?: string[];
}

function suggestedFor({ listed: { described, reader } }: ToolRow): Effect {
  const { readOnlyHint, destructiveHint } = described.annotations ?? {};
  return reader || readOnlyHint === true ? 'read' : destructiveHint === false ? 'write' : 'destructive';
}

function shown(row: ToolRow): object {
  const { server, name, listed, digest, classed, enabled, roles } = row;
  const effect = classOf(row);
  return {
    name: publicName(server, name),
    described: listed.described,
    digest,
    flaw: listed.flaw,
    effect: effect ?? 'destructive',
    classed: effect !== undefined,
    suggested: suggestedFor(row),
    before: !effect && classed.effect ? { effect: classed.effect, described: classed.described } : undefined,
    enabled,
    roles,
  };
}

export const toolRoutes = ({ directory, audit }: ClientUsed, serversOf: ServersOf): Handlers['routes'] => ({
  async listServerTools(request) {
    const { items, nextCursor } = pageByName((await serverNamed(serversOf, request)).tools, request.page, ({ name }) => name);
    return { items: items.map(shown), nextCursor };
  },

  async changeServerTools(request) {
    const { org, name: server } = await serverNamed(serversOf, request);
    const { tools: changes } = await request.body<{ tools: Change[] }>();
    await directory.edit(org, request, async (editor) => {
      const { store } = editor;
      const table = store.table(ToolRows);
      const rows = new Map((await table.find({ server, isGone: false })).map((row) => [publicName(server, row.name), row]));
      for (const { name, digest, effect, ...switches } of changes) {
        const row = rows.get(name);
        if (!row) throw new Problem(404, 'not_found', `The server has no tool named ${name}.`);
        if (digest !== undefined && digest !== row.digest)
          throw new Problem(409, 'tool_changed', `${name} has changed since you read it. Read it again.`);
        const unknown = switches.roles?.find((role) => editor.role(role) !== role);
        if (unknown !== undefined) throw new Problem(400, 'invalid_body', `There is no role ${JSON.stringify(unknown)}.`);
        const classed = effect
          ? { effect, digest: row.digest, described: row.listed.described }
          : effect === null
            ? {}
            : row.classed;
        rows.set(name, { ...row, classed, ...switches });
      }
      await replaceTools(table, server, [...new Set(changes.map(({ name }) => rows.get(name)!))]);
      const tools = changes.map((change) => ({ ...change, digest: rows.get(change.name)!.digest }));
      for (let at = 0; at < tools.length; at += 100)
        await audit.append(
          { org, actor: request.actor, type: 'mcp.tools_changed', payload: { server, tools: tools.slice(at, at + 100) } },
          store,
        );
    });
  },
});
