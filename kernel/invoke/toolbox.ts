import { memoise } from '../../sdk/index.ts';
import type { AskedServices, Contribution, NamedTool, PermissionMode, PluginInfo, Rights } from '../../sdk/index.ts';
import type { Core } from '../core.ts';

export interface Tool extends NamedTool {
  readonly plugin: PluginInfo;
  /** Set for a tool that its plugin's manifest declares. */
  readonly entry?: Contribution<'tools'>;
}

/** The tools that one caller may see, in a fixed order. What is not in it cannot be called. */
export interface Toolbox {
  readonly list: readonly Tool[];
  readonly byName: ReadonlyMap<string, Tool>;
}

type Offered = readonly (readonly Tool[])[];

const declared = memoise((entries: readonly Contribution<'tools'>[]): Tool[] =>
  entries.map((entry) => ({ ...entry.spec, name: `${entry.plugin.id}_${entry.name}`, plugin: entry.plugin, entry })),
);

const sourced = memoise((plugin: PluginInfo) =>
  memoise((tools: readonly NamedTool[]): Tool[] => tools.map((tool) => ({ ...tool, plugin, entry: undefined }))),
);

const kept = memoise<Rights, Map<PermissionMode, { offered: Offered; toolbox: Toolbox }>>(() => new Map());

const toolboxOf = (list: readonly Tool[]): Toolbox => ({ list, byName: new Map(list.map((tool) => [tool.name, tool])) });

/** A source that fails costs only its own tools. */
async function fromSource(core: Core, source: Contribution<'toolSources'>, rights: Rights): Promise<readonly Tool[]> {
  try {
    const list = source.load().then((handler) => handler(rights));
    return sourced(source.plugin)(await core.ask(`The tool source ${source.name}`, list));
  } catch (err) {
    core.log.warn({ err, plugin: source.plugin.id }, 'A tool source failed, so its tools are left out.');
    return [];
  }
}

export async function toolboxFor(core: Core, { policy }: AskedServices, rights: Rights, mode: PermissionMode): Promise<Toolbox> {
  const sources = core.host.list('toolSources').filter(({ plugin }) => plugin.isOn(rights.org));
  const offered: Offered = [
    declared(core.host.list('tools')),
    ...(sources.length > 0 ? await Promise.all(sources.map((source) => fromSource(core, source, rights))) : []),
  ];
  const known = kept(rights).get(mode);
  if (known?.offered.length === offered.length && known.offered.every((tools, index) => tools === offered[index]))
    return known.toolbox;

  // The first tool of a name wins, so a source cannot stand in for a declared tool, even one that is switched off.
  const names = new Set<string>();
  const enabled = offered.flat().filter(({ name, plugin }) => !names.has(name) && names.add(name) && plugin.isOn(rights.org));
  const visible = new Set(await core.ask('Policy', policy.visible(rights, mode, enabled)));
  const toolbox = toolboxOf(enabled.filter((tool) => visible.has(tool)));
  kept(rights).set(mode, { offered, toolbox });
  return toolbox;
}

export const narrowTo = (toolbox: Toolbox, keep: (tool: Tool) => boolean): Toolbox => toolboxOf(toolbox.list.filter(keep));
