import { definePlugin, holds, memoise, andThen, type Rights, type SourcedHook } from 'ffai-agent/sdk';
import { Hooks } from './entities.ts';
import { runnerFor, type Used } from './forms.ts';
import { hookRoutes, timeoutOf } from './routes.ts';
import { RunLog } from './runs.ts';

export default definePlugin<keyof Used>((used) => {
  const runs = new RunLog(used);

  /** By owner, each owner's in the order of their names. */
  async function load(org: string): Promise<Map<string, SourcedHook[]>> {
    const byOwner = new Map<string, SourcedHook[]>();
    for (const row of await used.database
      .scoped(org)
      .table(Hooks)
      .find({}, { orderBy: { name: 'asc' } })) {
      const { event, if: rule, background, enabled = true } = row.definition;
      const runner = runnerFor(used, row);
      const hook: SourcedHook = {
        name: row.name,
        event,
        if: rule,
        background,
        timeoutMs: timeoutOf(row.definition),
        // A member's own would read a group's words, and could add personal ones.
        run: (payload, call) => (call.session.shared && row.owner !== org ? undefined : runner(payload, call)),
        report: (run) => runs.add(row, run),
      };
      if (enabled) byOwner.set(row.owner, [...(byOwner.get(row.owner) ?? []), hook]);
    }
    return byOwner;
  }

  const hooksOf = memoise((byOwner: Map<string, SourcedHook[]>) =>
    memoise(({ org, member }: Rights) => [
      ...(byOwner.get(org.id) ?? []),
      ...((holds(member, 'hooks.own') && byOwner.get(member.id)) || []),
    ]),
  );

  return {
    hookSources: { stored: (rights) => andThen(used.snapshots.read(rights.org.id, load), (byOwner) => hooksOf(byOwner)(rights)) },
    routes: hookRoutes(used, runs),
    stop: async () => void (await runs.write()),
  };
});
