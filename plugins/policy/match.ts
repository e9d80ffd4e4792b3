// Whether a call falls under a rule. Where there is doubt, a rule that restrains covers the call and one that allows does not.
import { isObject, type JsonObject, type JsonSchema } from 'ffai-agent/sdk';
import { isNumber, type Condition, type Pattern } from './syntax.ts';

/** `*` stands for any run of characters. */
export function matchesGlob(glob: string, text: string): boolean {
  const [first, ...rest] = glob.split('*') as [string, ...string[]];
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const part of rest) if (at >= 0 && (at = text.indexOf(part, at)) >= 0) at += part.length;
  return at >= 0 && text.length - last.length >= at && text.endsWith(last);
}

/** A list stands for each of its items. An argument that was left out stands for its default. */
function valuesAt(value: unknown, schema: unknown, [field, ...rest]: readonly string[]): unknown[] {
  const {
    items,
    properties,
    default: usual,
  } = (isObject(schema) ? schema : {}) as { items?: unknown; properties?: JsonSchema; default?: unknown };
  value ??= usual;
  if (Array.isArray(value))
    return value.length === 0
      ? [undefined]
      : value.flatMap((item) => valuesAt(item, items, field === undefined ? [] : [field, ...rest]));
  if (field === undefined) return [value];
  return valuesAt(isObject(value) && Object.hasOwn(value, field) ? value[field] : undefined, properties?.[field], rest);
}

/** So that " Billing" is no way around a rule on "billing". */
const folded = (text: string): string =>
  text
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .trim()
    .toLowerCase();

/** True, false, or undefined where it depends on how the tool reads the value. */
function test({ operator, value: wanted, isLiteral }: Condition, value: unknown): boolean | undefined {
  if (value === undefined || value === null) return operator === '!=' ? undefined : false;
  if (typeof value === 'object') return undefined;
  const text = String(value);
  if (operator === '=' || operator === '!=') {
    const same = (a: string, b: string): boolean => (isLiteral ? a === b : matchesGlob(a, b));
    const isSame = typeof value === 'number' && isNumber(wanted) ? value === Number(wanted) : same(wanted, text);
    const isAlike =
      same(folded(wanted), folded(text)) ||
      (isNumber(wanted) && isNumber(folded(text)) && Number(wanted) === Number(folded(text)));
    // A text can be a list, such as two addresses, of which only some match.
    const parts = isLiteral
      ? []
      : folded(text)
          .split(wanted.includes('@') ? /[\s,;]+/ : /\s*[,;\n]\s*/)
          .filter(Boolean);
    if (parts.length > 1 && parts.some((part) => same(folded(wanted), part) !== isSame)) return undefined;
    return isSame || !isAlike ? isSame === (operator === '=') : undefined;
  }
  if (!isNumber(text)) return undefined;
  const [a, b] = [Number(text), Number(wanted)];
  return { '<': a < b, '<=': a <= b, '>': a > b, '>=': a >= b }[operator];
}

export const argumentsMatch = (
  { conditions }: Pattern,
  input: JsonObject,
  schema: JsonSchema | undefined,
  isAllowing: boolean,
): boolean =>
  conditions.every((condition) => {
    const results = valuesAt(input, schema, condition.path).map((value) => test(condition, value));
    return isAllowing ? results.every((result) => result === true) : results.some((result) => result !== false);
  });
