// A2UI's own schemas, with our three components. Each kind of thing is checked against its own schema, so that an error names the rule.
import { readFileSync } from 'node:fs';
import { isObject, isTooDeep, validatorFor, type JsonObject, type JsonSchema } from 'ffai-agent/sdk';
import { MOST } from './limits.ts';

interface Part extends JsonSchema {
  $ref?: string;
  allOf?: Part[];
  properties?: Record<string, Part>;
  required?: string[];
}
type Parts = Record<string, Part>;
type Document = Part & { $defs: Parts; components: Parts; functions: Parts; catalogId: string };

/** Their references are pointed at one set of definitions. */
const read = (url: URL): Document =>
  JSON.parse(readFileSync(url, 'utf8').replace(/"[^"#\s]*#\/\$defs\//g, () => '"#/$defs/')) as Document;
const standard = (name: string): Document => read(new URL(`schemas/${name}.json`, import.meta.resolve('@a2ui/web_core/v0_9')));

const [basic, ours] = [standard('catalogs/basic/catalog'), read(new URL('schemas/catalog.json', import.meta.url))];
const common = standard('common_types').$defs;
const $defs: Parts = {
  ...common,
  theme: basic.$defs.theme!,
  CatalogComponentCommon: basic.$defs.CatalogComponentCommon!,
  // `checkComponent` and `checkCalls` go inside these two. The standard's own schema doubles the work with each nested call.
  anyComponent: { type: 'object' },
  FunctionCall: {
    type: 'object',
    required: ['call'],
    properties: { ...common.FunctionCall!.properties, args: { type: 'object' } },
  },
};
const version = { enum: ['v0.9', 'v0.9.1'] };

export const CATALOG_ID = ours.catalogId;
export const CATALOG_IDS = [CATALOG_ID, basic.catalogId];

function flattened({ allOf }: Part): Part {
  const parts = allOf!.map((part) => (part.$ref ? $defs[part.$ref.split('/').at(-1)!]! : part));
  const properties = Object.fromEntries(parts.flatMap((part) => Object.entries(part.properties!)));
  return { type: 'object', properties, required: parts.flatMap(({ required = [] }) => required), additionalProperties: false };
}

const schemasOf = (entries: [string, Part][]): Map<unknown, Part> =>
  new Map(entries.map(([name, part]) => [name, { ...part, $defs }]));
const versioned = (part: Part): Part => ({ ...part, properties: { ...part.properties, version } });

export const COMPONENTS = schemasOf(
  Object.entries({ ...basic.components, ...ours.components }).map(([name, part]) => [name, flattened(part)]),
);
export const FUNCTIONS = schemasOf(Object.entries(basic.functions));
const MESSAGES = schemasOf(
  Object.values(standard('server_to_client').$defs).map((part) => [part.required![0]!, versioned(part)]),
);
const FROM_CLIENT = { ...versioned(standard('client_to_server')), $id: 'urn:ffai:a2ui' };

const namesOf = (schemas: Map<unknown, Part>): string => [...schemas.keys()].join(', ');

/** The innermost call that is wrong. */
function checkCalls(value: unknown, path: string): string | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  for (const [key, inner] of Object.entries(value)) {
    const problem = checkCalls(inner, `${path}/${key}`);
    if (problem) return problem;
  }
  if (!('call' in value) || typeof value.call !== 'string') return undefined;
  const schema = FUNCTIONS.get(value.call);
  return schema ? validatorFor(schema)(value, path) : `${path}/call must be one of ${namesOf(FUNCTIONS)}.`;
}

function checkComponent(component: JsonObject, path: string): string | undefined {
  const schema = COMPONENTS.get(component.component);
  if (!schema) return `${path}/component must be one of ${namesOf(COMPONENTS)}.`;
  if (isTooDeep(component, MOST.componentJsonDepth)) return `${path} is nested more than ${MOST.componentJsonDepth} levels deep.`;
  return checkCalls(component, path) ?? validatorFor(schema)(component, path);
}

/** Says the path and the rule that a message to a renderer breaks, if any. */
export function checkMessage(message: unknown, path: string): string | undefined {
  const kind = isObject(message) && Object.keys(message).find((key) => MESSAGES.has(key));
  if (!kind) return `${path} must have one of ${namesOf(MESSAGES)}.`;
  const problem = validatorFor(MESSAGES.get(kind)!)(message, path);
  if (problem || kind !== 'updateComponents') return problem;
  for (const [index, component] of (message[kind] as { components: JsonObject[] }).components.entries()) {
    const fault = checkComponent(component, `${path}/updateComponents/components/${index}`);
    if (fault) return fault;
  }
}

export const checkClientMessage = (message: unknown): string | undefined => validatorFor(FROM_CLIENT)(message);
