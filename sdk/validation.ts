import { Ajv2020, type ErrorObject } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { memoise, type JsonSchema } from './json.ts';

/** Returns nothing for a valid value, and otherwise the path and the rule that it breaks. */
export type Validator = (value: unknown, path?: string) => string | undefined;

function createAjv(useDefaults: boolean): Ajv2020 {
  const options = { strict: false, strictNumbers: true, validateSchema: false, verbose: true };
  const ajv = new Ajv2020({ ...options, useDefaults, logger: false, code: { optimize: false } });
  formats.default(ajv);
  return ajv;
}

const plain = createAjv(false);
const filling = createAjv(true);

function explain({ instancePath, keyword, params, message, parentSchema, propertyName }: ErrorObject, path: string): string {
  const field = (params.missingProperty ?? params.additionalProperty ?? propertyName) as string | undefined;
  const where = `${path}${instancePath}${field === undefined ? '' : `/${field.slice(0, 100)}`}` || '/';
  const fields = (parentSchema?.properties ?? {}) as Record<string, JsonSchema>;
  const hint = (keyword === 'required' ? fields[field!]?.description : parentSchema?.description) as string | undefined;
  if (keyword === 'additionalProperties')
    return `${where} is not a known field. Use only: ${Object.keys(fields).join(', ') || 'none'}.`;
  const allowed = (params.allowedValues ?? (keyword === 'const' ? [params.allowedValue] : undefined)) as unknown[] | undefined;
  const rule =
    keyword === 'required'
      ? 'is required'
      : allowed
        ? `must be ${allowed.map((value) => JSON.stringify(value)).join(' or ')}`
        : message;
  return `${where} ${rule}.${hint ? ` ${hint}` : ''}`;
}

function compile(ajv: Ajv2020, schema: JsonSchema): Validator {
  // An asynchronous validator returns a promise, which would pass for "valid".
  const copy = { $id: 'urn:ffai:schema', ...schema, $async: false } as const;
  try {
    const validate = ajv.compile(copy);
    return (value, path = '') => (validate(value) ? undefined : explain(validate.errors![0]!, path));
  } finally {
    // Or Ajv would keep it for ever, and refuse the next one with the same id.
    ajv.removeSchema(copy);
  }
}

/** Compiles a schema once. Types are never coerced. */
export const validatorFor: (schema: JsonSchema) => Validator = memoise((schema) => compile(plain, schema));

/** As `validatorFor`, and writes the schema's defaults into the value. */
export const defaultingValidatorFor: (schema: JsonSchema) => Validator = memoise((schema) => compile(filling, schema));

/** Says what is wrong with a schema itself. */
export function checkSchema(schema: JsonSchema, path: string): string | undefined {
  if (!plain.validateSchema({ ...schema, $schema: undefined })) return explain(plain.errors![0]!, path);
  try {
    validatorFor(schema);
  } catch (error) {
    return `${path} cannot be compiled: ${(error as Error).message}.`;
  }
}
