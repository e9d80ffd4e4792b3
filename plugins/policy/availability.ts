// A tool's `allOf` and `anyOf` conditions.
import { holds, leavesOf, memoise } from 'ffai-agent/sdk';
import type { CatalogTool, Contributions, JsonObject, Org, Situation } from 'ffai-agent/sdk';

const BUILT_IN = ['permission', 'flag', 'channel', 'config'];

/** What plugins' conditions answered, by the condition. */
export type Answers = ReadonlyMap<JsonObject, boolean>;

const conditionsOf = ({ availability }: CatalogTool): JsonObject[] => [
  ...(availability?.allOf ?? []),
  ...(availability?.anyOf ?? []),
];

export const pluginConditionsOf = memoise((tool: CatalogTool): JsonObject[] =>
  conditionsOf(tool).filter((condition) => !BUILT_IN.includes(Object.keys(condition)[0]!)),
);

/** A condition whose plugin is off, missing or failing is not met. */
export async function askPlugins(
  contributions: Contributions,
  conditions: readonly JsonObject[],
  situation: Situation,
): Promise<Answers> {
  const ask = async (condition: JsonObject): Promise<boolean> => {
    const [[kind, value]] = Object.entries(condition) as [[string, unknown]];
    const entry = contributions.list('conditions').find(({ name, plugin }) => name === kind && plugin.isOn(situation.rights));
    return (await (await entry?.load())?.(value, situation)) === true;
  };
  return new Map(
    await Promise.all(conditions.map(async (condition) => [condition, await ask(condition).catch(() => false)] as const)),
  );
}

const configLeaves = memoise(leavesOf as (config: JsonObject) => Map<string, unknown>);

function isMet(
  condition: JsonObject,
  tool: CatalogTool,
  { rights, channel }: Situation,
  flagsOf: (org: Org) => JsonObject,
  answers: Answers,
): boolean {
  const { permission, flag, channel: channels, config } = condition;
  if (permission !== undefined) return holds(rights.member, String(permission));
  if (flag !== undefined) return flagsOf(rights.org)[String(flag)] === true;
  if (channels !== undefined) return [channels].flat().includes(channel);
  if (config === undefined) return answers.get(condition) === true;
  const leaves = configLeaves(tool.plugin.configFor(rights.org));
  if (typeof config !== 'string') return [...leavesOf(config)].every(([path, wanted]) => leaves.get(path) === wanted);
  return [...leaves].some(
    ([path, leaf]) => `${path}.`.startsWith(`${config}.`) && leaf !== false && leaf !== '' && leaf !== null,
  );
}

/** The conditions that keep a tool from being offered. */
export function unmet(
  tool: CatalogTool,
  situation: Situation,
  flagsOf: (org: Org) => JsonObject,
  answers: Answers,
): { list: 'allOf' | 'anyOf'; condition: JsonObject }[] {
  const { allOf = [], anyOf = [] } = tool.availability ?? {};
  const fails = (condition: JsonObject): boolean => !isMet(condition, tool, situation, flagsOf, answers);
  return [
    ...allOf.filter(fails).map((condition) => ({ list: 'allOf' as const, condition })),
    ...(anyOf.every(fails) ? anyOf : []).map((condition) => ({ list: 'anyOf' as const, condition })),
  ];
}
