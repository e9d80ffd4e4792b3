// A server's schema is compiled and run in this process, so it keeps only what is cheap to check. The server checks the rest.
import { checkSchema, isObject, isTooDeep, type JsonObject } from 'ffai-agent/sdk';
import { LIMITS } from './limits.ts';

const words = (text: string): Set<string> => new Set(text.split(' '));
const APPLIES = words(
  'items prefixItems contains additionalProperties propertyNames unevaluatedItems unevaluatedProperties allOf anyOf oneOf not if then else',
);
const APPLIES_BY_NAME = words('properties dependentSchemas dependencies');
const DEFINES = words('$defs definitions');
const HOLDS_DATA = words('type enum const default examples required dependentRequired');
/** These would reach the validator that all organisations share. */
const DROPPED = words('id $id $async $vocabulary $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor patternProperties');
/** A schema that accepts more makes these refuse more. */
const NEGATING = words('not if then else maxContains unevaluatedItems unevaluatedProperties');
const QUICK_FORMATS = words('date time date-time uuid');
const DIALECT = 'https://json-schema.org/draft/2020-12/schema';

const isSlow = (key: string, value: unknown): boolean =>
  key === 'pattern' || (key === 'uniqueItems' && value === true) || (key === 'format' && !QUICK_FORMATS.has(value as string));

/** Draft-07's tuples, in the words of 2020-12. */
const withPrefixItems = ({ items, additionalItems, ...rest }: JsonObject): JsonObject => ({
  ...rest,
  prefixItems: items,
  ...(additionalItems !== undefined && { items: additionalItems }),
});

/** One schema's safe copy. Its methods throw an error that says why there is none. */
class Copy {
  readonly root: JsonObject;
  /** Each part, with those that apply wherever it does. */
  readonly #parts = new Map<JsonObject, JsonObject[]>();
  readonly #sizes = new Map<JsonObject, number>();
  readonly #headers = new Set<string>();
  readonly #anchors = new Map<string, JsonObject>();
  #isLooser = false;

  constructor(schema: JsonObject) {
    this.root = this.#copy(schema, true) as JsonObject;
    for (const part of this.#parts.keys()) this.#measure(part, new Set());
    if (!this.#isLooser) return;
    for (const part of this.#parts.keys()) {
      for (const key of NEGATING) delete part[key];
      if (part.oneOf) part.anyOf ??= part.oneOf;
      delete part.oneOf;
    }
  }

  #copy(given: unknown, isProperty: boolean, siblings?: JsonObject[]): unknown {
    if (Array.isArray(given)) return given.map((item) => this.#copy(item, false, siblings));
    if (!isObject(given)) return given;
    const [part, applied, told]: [JsonObject, JsonObject[], string[]] = [{}, [], []];
    this.#parts.set(part, applied);
    siblings?.push(part);
    for (const [key, value] of Object.entries(Array.isArray(given.items) ? withPrefixItems(given) : given)) {
      if (isSlow(key, value)) told.push(`${key}: ${String(value)}`);
      else if (DROPPED.has(key)) this.#isLooser ||= !key.endsWith('id');
      else if (APPLIES.has(key)) part[key] = this.#copy(value, false, applied);
      else if ((APPLIES_BY_NAME.has(key) || DEFINES.has(key)) && isObject(value))
        part[key] = Object.fromEntries(
          Object.entries(value).map(([name, inner]) => [
            name,
            this.#copy(inner, isProperty && key === 'properties', DEFINES.has(key) ? undefined : applied),
          ]),
        );
      else if (HOLDS_DATA.has(key) || !isObject(value)) part[key] = value;
    }
    if (part.$schema !== DIALECT) delete part.$schema;
    if (part.type === undefined) delete part.nullable;
    if (given.patternProperties) delete part.additionalProperties;
    if (typeof part.$anchor === 'string') this.#anchors.set(`#${part.$anchor}`, part);
    if ('x-mcp-header' in given) this.#checkHeader(given, isProperty);
    if (told.length > 0) part.description = `${String(part.description ?? '')} (${told.join('; ')})`.trim();
    this.#isLooser ||= told.length > 0;
    return part;
  }

  #checkHeader({ 'x-mcp-header': name, type }: JsonObject, isProperty: boolean): void {
    const isNew = typeof name === 'string' && /^[\w!#$%&'*+.^`|~-]+$/.test(name) && !this.#headers.has(name.toLowerCase());
    if (!isNew || !isProperty || !['string', 'integer', 'boolean'].includes(type as string))
      throw new Error('x-mcp-header must be a unique header name, on a property that is a string, an integer or a boolean.');
    this.#headers.add(name.toLowerCase());
  }

  #target(ref: string): JsonObject | undefined {
    const found = /^#(\/|$)/.test(ref)
      ? ref
          .split('/')
          .slice(1)
          .map((step) => decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~'))
          .reduce<unknown>((at, step) => (at as JsonObject | undefined)?.[step], this.root)
      : this.#anchors.get(ref);
    if (typeof found === 'boolean') return undefined;
    if (!this.#parts.has(found as JsonObject)) throw new Error(`It refers to ${ref.slice(0, 200)}, which is not a part of it.`);
    return found as JsonObject;
  }

  /** Counts the checks that a part stands for. Where references lead in a circle, the circle is cut. */
  #measure(part: JsonObject, open: Set<JsonObject>): number {
    if (this.#sizes.has(part)) return this.#sizes.get(part)!;
    if (open.add(part).size > 200) throw new Error('Its references are nested too deeply.');
    const target = typeof part.$ref === 'string' ? this.#target(part.$ref) : undefined;
    const inner = [...this.#parts.get(part)!];
    if (target && this.#reaches(target, open)) {
      delete part.$ref;
      this.#isLooser = true;
    } else if (target) inner.push(target);
    const size = inner.reduce((sum, each) => sum + this.#measure(each, open), 1);
    if (size > LIMITS.schemaParts) throw new Error(`With its references written out it has over ${LIMITS.schemaParts} parts.`);
    open.delete(part);
    this.#sizes.set(part, size);
    return size;
  }

  #reaches(part: JsonObject, open: Set<JsonObject>): boolean {
    return open.has(part) || (!this.#sizes.has(part) && this.#parts.get(part)!.some((inner) => this.#reaches(inner, open)));
  }
}

/** A copy that accepts whatever the schema does. Throws an error that says why it cannot be used. */
export function safeSchema(schema: unknown): JsonObject {
  if (!isObject(schema)) throw new Error('It is not an object.');
  if (isTooDeep(schema)) throw new Error('It is nested too deeply.');
  const { root } = new Copy(schema);
  const problem = checkSchema(root, '');
  if (problem) throw new Error(problem.trim());
  return root;
}
