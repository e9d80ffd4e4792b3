// Secrets in a plugin's config: they go into the vault on the way in, and never come back out.
import { SECRET_REFERENCE, isObject, leavesOf, mapLeaves, referenceIn } from 'ffai-agent/sdk';
import type { JsonObject, JsonSchema, PluginInfo, Redaction } from 'ffai-agent/sdk';

export const MARKER = '[REDACTED]';

function isWriteOnly(schema: unknown, [field, ...rest]: string[]): boolean {
  if (!isObject(schema) || schema.writeOnly === true) return isObject(schema);
  return (
    field !== undefined &&
    isWriteOnly((schema.properties as JsonSchema | undefined)?.[field] ?? schema.items ?? schema.additionalProperties, rest)
  );
}

/** The schema speaks of the secrets themselves, not of the references to them. */
export const problemWith = (plugin: PluginInfo, config: JsonObject, secrets: ReadonlyMap<string, string>): string | undefined =>
  plugin.checkConfig(mapLeaves(config, (leaf) => secrets.get(referenceIn(leaf)!) ?? leaf) as JsonObject);

export const secretsNamedIn = (config: JsonObject): string[] =>
  [...leavesOf(config).values()].flatMap((leaf) => referenceIn(leaf) ?? []);

/** Replaces the value of each `writeOnly` field with a reference, and returns the secrets to store under those names. */
export function withoutSecrets(plugin: PluginInfo, given: JsonObject): { config: JsonObject; secrets: Map<string, string> } {
  const [secrets, kept] = [new Map<string, string>(), secretsNamedIn(given)];
  const config = mapLeaves(given, (leaf, path) => {
    if (typeof leaf !== 'string' || referenceIn(leaf) !== undefined || !isWriteOnly(plugin.manifest.config, path.split('.')))
      return leaf;
    let name = `${plugin.id}.${path}`;
    // An item that has moved up a list still names the secret of its old place.
    while (kept.includes(name)) name += '_';
    secrets.set(name, leaf);
    return SECRET_REFERENCE + name;
  });
  return { config: config as JsonObject, secrets };
}

/** A credential that was put in an ordinary field is masked. References are shown. */
export function shownConfig(config: JsonObject, redaction: Redaction, secrets: ReadonlyMap<string, string>): JsonObject {
  const redacted = leavesOf(redaction.json(config));
  const shown = (leaf: unknown, path: string): unknown => {
    if (referenceIn(leaf) !== undefined) return leaf;
    return [...secrets.values()].some((value) => String(leaf).includes(value)) || !redacted.has(path)
      ? MARKER
      : redacted.get(path);
  };
  return mapLeaves(config, shown) as JsonObject;
}
