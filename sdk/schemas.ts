import { createRequire } from 'node:module';
import type { JsonSchema } from './json.ts';

type Schema = JsonSchema & { $defs: Record<string, JsonSchema> };

const load = (name: string): Schema => createRequire(import.meta.url)(`../schemas/${name}.schema.json`) as Schema;

/** The JSON Schemas from which the SDK's types are generated. */
export const schemas = {
  manifest: load('manifest'),
  lock: load('lock'),
  message: load('message'),
  event: load('event'),
  hook: load('hook'),
};
