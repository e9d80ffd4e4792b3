// `{{KEY}}` and `{{KEY.field.0}}` in a step's input or prompt. Braces around anything but a step's key are plain text.
import { Problem, isObject } from 'ffai-agent/sdk';

const REFERENCE = /\{\{\s*([\w-]+)((?:\.[^\s.{}]+)*)\s*\}\}/g;
const MOST_CHARS = 1_000_000;

function mapText(value: unknown, change: (text: string) => unknown): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapText(item, change));
  return isObject(value) ? Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapText(item, change)])) : value;
}

export function keysIn(value: unknown): Set<string> {
  const keys = new Set<string>();
  mapText(value, (text) => [...text.matchAll(REFERENCE)].map(([, key]) => keys.add(key!)));
  return keys;
}

export const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** A text that is one reference and nothing else becomes the value itself. What is filled in is not read again. */
export function fillIn(value: unknown, outputs: ReadonlyMap<string, unknown>): unknown {
  let room = MOST_CHARS;
  function valueOf(reference: string, key: string, path: string): unknown {
    if (!outputs.has(key)) return reference;
    let found = outputs.get(key);
    for (const name of path.split('.').slice(1)) {
      if (typeof found !== 'object' || found === null || !Object.hasOwn(found, name))
        throw new Problem(400, 'bad_reference', `${reference} cannot be filled in: the output has no "${name}" there.`);
      found = (found as Record<string, unknown>)[name];
    }
    if ((room -= asText(found).length) < 0)
      throw new Problem(413, 'bad_reference', `A step takes at most ${MOST_CHARS} characters from earlier steps.`);
    return found;
  }
  return mapText(value, (text) => {
    const [first] = text.matchAll(REFERENCE);
    if (first?.[0] === text) return valueOf(text, first[1]!, first[2]!);
    return text.replace(REFERENCE, (reference, key: string, path: string) => asText(valueOf(reference, key, path)));
  });
}
