// Reads a JSON Schema for what to show. The server does the validating.
import { t } from '../text.ts';

export type Values = Record<string, unknown>;

export interface Schema {
  $ref?: string;
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  oneOf?: Schema[];
  anyOf?: Schema[];
  writeOnly?: boolean;
  maxItems?: number;
  items?: Schema;
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
}

export interface FieldProps {
  label: string;
  schema: Schema;
  value: unknown;
  set(value: unknown): void;
}

export type Kind = 'choice' | 'choices' | 'secret' | 'text' | 'number' | 'boolean' | 'list' | 'object' | 'json';

export const isObject = (value: unknown): value is Values => typeof value === 'object' && value !== null && !Array.isArray(value);

/** With references within the schema put in their place. One that leads back to itself is left open. */
export function inlined(schema: Schema, root = schema, followed: string[] = []): Schema {
  const { $ref, items, properties, additionalProperties: more } = schema;
  const inner = (part: Schema): Schema => inlined(part, root, followed);
  if ($ref?.startsWith('#') && !followed.includes($ref)) {
    const target = $ref
      .split('/')
      .slice(1)
      .reduce<unknown>((part, key) => (part as Values | undefined)?.[key], root) as Schema;
    return inlined({ ...target, ...schema, $ref: target?.$ref }, root, [...followed, $ref]);
  }
  return {
    ...schema,
    items: items && inner(items),
    properties: properties && Object.fromEntries(Object.entries(properties).map(([name, part]) => [name, inner(part)])),
    additionalProperties: isObject(more) ? inner(more) : more,
  };
}

export function choicesOf(schema: Schema): { value: unknown; label: string }[] | undefined {
  const titled = schema.oneOf ?? schema.anyOf;
  if (titled?.every((part) => part.const !== undefined))
    return titled.map((part) => ({ value: part.const, label: part.title ?? String(part.const) }));
  return (schema.enum ?? (schema.const === undefined ? undefined : [schema.const]))?.map((value) => ({
    value,
    label: typeof value === 'string' ? value : JSON.stringify(value),
  }));
}

export function kindOf(schema: Schema): Kind {
  const types = [schema.type ?? (schema.properties ? 'object' : [])].flat().filter((type) => type !== 'null');
  const type = types.length === 1 ? types[0] : undefined;
  if (choicesOf(schema)) return 'choice';
  if (type === 'string') return schema.writeOnly ? 'secret' : 'text';
  if (type === 'number' || type === 'integer') return 'number';
  if (type === 'boolean') return 'boolean';
  if (type === 'array' && schema.items) return choicesOf(schema.items) ? 'choices' : 'list';
  return type === 'object' && (schema.properties || isObject(schema.additionalProperties)) ? 'object' : 'json';
}

/** What a new item of a list or map starts as. */
export const startOf = (schema: Schema): unknown => schema.default ?? (kindOf(schema) === 'boolean' ? false : undefined);

/** "clientId" as "Client id". */
export function titleOf(name: string, { title }: Schema): string {
  const words = name.replace(/(?<=[a-z0-9])(?=[A-Z])|[_-]+/g, ' ').toLowerCase();
  return title ?? words.charAt(0).toUpperCase() + words.slice(1);
}

/** Stands in the draft for what was typed and cannot be sent. */
export class Unsendable extends Error {}

export const notJson = (label: string): Unsendable => new Unsendable(t('{{label}} is not valid JSON.', { label }));

/** Leaves out what was left empty, and throws for what cannot be sent. */
export function tidy(value: unknown): unknown {
  if (value instanceof Unsendable) throw value;
  if (Array.isArray(value)) return value.map(tidy).filter((item) => item !== undefined);
  return isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, tidy(item)])) : value;
}
