// What an admin is told of a plugin, in their language.
import { mapLeaves } from 'ffai-agent/sdk';
import type { Contributions, JsonObject, Org, PluginInfo, RouteRequest } from 'ffai-agent/sdk';
import { problemWith, secretsNamedIn } from './config.ts';

export const languageOf = ({ principal }: RouteRequest): string =>
  principal?.kind === 'member' ? principal.member.language : 'en';

export const stateOf = (plugin: PluginInfo, request: RouteRequest): JsonObject => ({
  id: plugin.id,
  version: plugin.manifest.version,
  description: plugin.translate(plugin.manifest.description, languageOf(request)),
  enabled: plugin.isOn({ org: request.org }),
  pilotRoles: request.org.plugins.get(plugin.id)?.pilotRoles ?? [],
  required: plugin.lock.use === 'required',
  active: plugin.active,
  runtime: plugin.lock.runtime,
});

export function healthOf(plugin: PluginInfo, org: Org, secrets: ReadonlyMap<string, string>): JsonObject {
  const config = plugin.configFor(org);
  return {
    problem: problemWith(plugin, config, secrets),
    missingSecrets: secretsNamedIn(config).filter((name) => !secrets.has(name)),
  };
}

/** Whether a path in a schema leads to words for people, and not into a value. */
const isWording = (path: string): boolean =>
  /(^|\.)(title|description)$/.test(path) && !/(?<!properties)\.(default|const|enum)\./.test(`.${path}`);

export function contentsOf(plugin: PluginInfo, contributions: Contributions, language: string): JsonObject {
  const say = (text: string): string => plugin.translate(text, language);
  const isOwn = (entry: { plugin: PluginInfo }): boolean => entry.plugin.id === plugin.id;
  return {
    schema: mapLeaves(plugin.manifest.config, (leaf, path) => (typeof leaf === 'string' && isWording(path) ? say(leaf) : leaf)),
    grants: plugin.lock.grants ?? [],
    tools: contributions
      .list('tools')
      .filter(isOwn)
      .map(({ name, spec: { description, effect, permission } }) => ({
        name: `${plugin.id}_${name}`,
        description: say(description),
        effect,
        permission,
      })),
    permissions: contributions
      .list('permissions')
      .filter(isOwn)
      .map(({ name, spec }) => ({ name, description: say(spec.description) })),
  };
}
