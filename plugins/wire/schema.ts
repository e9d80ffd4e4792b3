// A tool's schema as a vendor takes it. It only guides the model: the kernel checks each call against the original.
import { isDeepStrictEqual } from 'node:util';
import { isObject, type JsonObject, type JsonSchema } from 'ffai-agent/sdk';

/** Past these a reference stands for any object, since references can loop, or double a schema at each step. */
const [MOST_REFERENCES, MOST_REPEATS, DEEPEST_REFERENCE] = [200, 2, 16];

const NOT_AT_TOP = ['$schema', '$id', 'enum', 'const', 'not', 'if', 'then', 'else'];
const PLAIN = ['description', 'minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems', 'pattern'];
const MAPS = ['properties', 'patternProperties', '$defs', 'definitions'];
const CHILDREN = ['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf', 'not'];

const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});
const listOf = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat());
const unique = <T>(values: T[]): T[] => [...new Set(values)];
const mapValues = (object: unknown, change: (value: unknown, key: string) => unknown): JsonObject =>
  Object.fromEntries(Object.entries(objectOf(object)).map(([key, value]) => [key, change(value, key)]));
const valuesOf = (schema: JsonSchema): unknown[] => ('const' in schema ? [schema.const] : listOf(schema.enum));

function propertiesOf(schemas: JsonSchema[], keyword: 'anyOf' | 'allOf'): JsonObject {
  const found = new Map<string, unknown[]>();
  for (const [name, schema] of schemas.flatMap(({ properties }) => Object.entries(objectOf(properties)))) {
    const known = found.get(name) ?? [];
    if (!known.some((other) => isDeepStrictEqual(other, schema))) found.set(name, [...known, schema]);
  }
  return Object.fromEntries([...found].map(([name, all]) => [name, all.length > 1 ? { [keyword]: all } : all[0]]));
}

function both(schemas: JsonSchema[]): JsonSchema {
  const joined = Object.assign({}, ...schemas) as JsonSchema;
  if (joined.properties) joined.properties = propertiesOf(schemas, 'allOf');
  if (joined.required) joined.required = unique(schemas.flatMap(({ required }) => listOf(required)));
  return joined;
}

/** Objects become one with the properties of all, and constants one list. Of other choices the first stands for the rest. */
function either(choices: JsonSchema[]): JsonSchema {
  const some = choices.filter(({ type }) => type !== 'null');
  if (some.length < 2) return some[0] ?? {};
  if (some.every((choice) => valuesOf(choice).length > 0)) return { enum: unique(some.flatMap(valuesOf)) };
  const objects = some.filter(({ properties, required }) => properties ?? required);
  if (objects.length === 0) return some[0]!;
  const needs = objects.map(({ required }) => listOf(required));
  const required = needs[0]!.filter((name) => needs.every((names) => names.includes(name)));
  return { type: 'object', properties: propertiesOf(objects, 'anyOf'), required };
}

/** OpenAI refuses an array without `items`, and Anthropic the older way to write a tuple. */
function mended(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(mended);
  if (!isObject(value)) return value;
  const schema = mapValues(value, (child, key) =>
    MAPS.includes(key) ? mapValues(child, mended) : CHILDREN.includes(key) ? mended(child) : child,
  );
  if (Array.isArray(schema.items)) return { ...schema, prefixItems: schema.items, items: {} };
  return listOf(schema.type).includes('array') ? { items: {}, ...schema } : schema;
}

class Adapter {
  readonly #root: JsonSchema;
  #references = 0;

  constructor(root: JsonSchema) {
    this.#root = root;
  }

  /** Without a reference or a union at its own level. `followed` gains the references that it took. */
  flat(value: unknown, above: readonly string[], followed: string[] = []): JsonSchema {
    const { $ref, allOf, anyOf, oneOf, ...own } = objectOf(value);
    const flatten = (list: unknown): JsonSchema[] => listOf(list).map((schema) => this.flat(schema, above, followed));
    const referred = typeof $ref === 'string' ? this.#follow($ref, above, followed) : {};
    return both([referred, ...flatten(allOf), either(flatten(anyOf)), either(flatten(oneOf)), own]);
  }

  /** In the few keywords that every vendor knows. */
  plain(value: unknown, above: readonly string[]): JsonSchema {
    const followed: string[] = [];
    const schema = this.flat(value, above, followed);
    const inner = (child: unknown): JsonSchema => this.plain(child, [...above, ...unique(followed)]);
    const values = valuesOf(schema).filter((item) => item !== null);
    const type =
      listOf(schema.type).find((name) => name !== 'null') ??
      (schema.properties ? 'object' : schema.items ? 'array' : values.length > 0 ? typeof values[0] : undefined);
    const plain: JsonSchema = { type, ...Object.fromEntries(PLAIN.map((key) => [key, schema[key]])) };
    const step = type === 'integer' ? 1 : 0;
    if (typeof schema.exclusiveMinimum === 'number') plain.minimum = schema.exclusiveMinimum + step;
    if (typeof schema.exclusiveMaximum === 'number') plain.maximum = schema.exclusiveMaximum - step;
    const notes = [schema.description, schema.format && `Format: ${String(schema.format)}.`];
    if (values.some((item) => typeof item !== 'string' || item === '')) notes.push(`One of ${JSON.stringify(values)}.`);
    else if (values.length > 0) plain.enum = values;
    plain.description = notes.filter(Boolean).join(' ') || undefined;
    if (type === 'array') plain.items = inner(listOf(schema.prefixItems ?? schema.items)[0]);
    if (type !== 'object') return plain;
    const properties = mapValues(schema.properties, inner);
    const required = listOf(schema.required).filter((name) => Object.hasOwn(properties, String(name)));
    return { ...plain, properties, required: required.length > 0 ? required : undefined };
  }

  #follow(reference: string, above: readonly string[], followed: string[]): JsonSchema {
    const isSpent = above.length >= DEEPEST_REFERENCE || above.filter((other) => other === reference).length >= MOST_REPEATS;
    if (isSpent || ++this.#references > MOST_REFERENCES) return { type: 'object' };
    if (!/^#(\/|$)/.test(reference)) return {};
    followed.push(reference);
    const keys = reference.split('/').slice(1);
    const found = keys.reduce<unknown>(
      (node, key) => (node as JsonObject | undefined)?.[key.replaceAll('~1', '/').replaceAll('~0', '~')],
      this.#root,
    );
    return this.flat(found, [...above, reference], followed);
  }
}

export function adapt(input: JsonSchema, isPlain: boolean): JsonSchema {
  const adapter = new Adapter(input);
  const top = Object.entries(adapter.flat(input, [])).filter(([key]) => !NOT_AT_TOP.includes(key));
  const schema = { properties: {}, ...Object.fromEntries(top), type: 'object' };
  return isPlain ? adapter.plain(schema, []) : (mended(schema) as JsonSchema);
}
