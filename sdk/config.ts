import { isObject, memoise, type JsonObject } from './json.ts';
import type { Org } from './identity.ts';
import { Problem } from './problem.ts';
import type { PluginInfo } from './services/host.ts';

/** A config value that starts so names a secret in the organisation's vault. */
export const SECRET_REFERENCE = 'secret://';

/** Copies a value with each leaf replaced. `path` is dotted. */
export function mapLeaves(value: unknown, replace: (leaf: unknown, path: string) => unknown, path = ''): unknown {
  const inner = (item: unknown, key: string | number): unknown => mapLeaves(item, replace, path ? `${path}.${key}` : String(key));
  if (Array.isArray(value)) return Object.freeze(value.map(inner));
  return isObject(value)
    ? Object.freeze(Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item, key)])))
    : replace(value, path);
}

/** A value's leaves by dotted path. */
export function leavesOf(value: unknown): Map<string, unknown> {
  const leaves = new Map<string, unknown>();
  mapLeaves(value, (leaf, path) => leaves.set(path, leaf));
  return leaves;
}

export function changedFields(before: JsonObject, after: JsonObject): string[] {
  const [old, fresh] = [leavesOf(before), leavesOf(after)];
  return [...new Set([...old.keys(), ...fresh.keys()])].filter((path) => old.get(path) !== fresh.get(path));
}

export const referenceIn = (leaf: unknown): string | undefined =>
  typeof leaf === 'string' && leaf.startsWith(SECRET_REFERENCE) ? leaf.slice(SECRET_REFERENCE.length) : undefined;

const resolved = memoise((config: JsonObject) =>
  memoise((secrets: ReadonlyMap<string, string>) =>
    mapLeaves(config, (leaf) => {
      const name = referenceIn(leaf);
      if (name !== undefined && !secrets.has(name)) {
        throw new Problem(
          503,
          'secret_missing',
          `The plugin's config names ${SECRET_REFERENCE}${name}, which is not in the vault. An admin must add it.`,
        );
      }
      return name === undefined ? leaf : secrets.get(name);
    }),
  ),
);

/** A config with each reference replaced by its secret. */
export const resolveConfig = <T = JsonObject>(config: JsonObject, secrets: ReadonlyMap<string, string>): T =>
  resolved(config)(secrets) as T;

/** The config that a plugin's handlers are given. Sandboxed code never sees a secret, so it gets the references. */
export const configOf = (plugin: PluginInfo, org: Org, secrets: ReadonlyMap<string, string>): JsonObject =>
  plugin.lock.runtime === 'isolate' ? plugin.configFor(org) : resolveConfig(plugin.configFor(org), secrets);
