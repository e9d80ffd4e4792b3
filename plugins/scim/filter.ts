import { Problem, mapLeaves, type Where } from 'ffai-agent/sdk';
import { filter as testerOf, parse, type Filter } from 'scim2-parse-filter';
import type { Resource } from './entities.ts';

const lower = <T>(value: T): T => mapLeaves(value, (leaf) => (typeof leaf === 'string' ? leaf.toLowerCase() : leaf)) as T;

/** The look-ups that providers make for every user go to an index. Any other filter is tried on each resource. */
export function readFilter(
  type: Resource['type'],
  text: string | undefined,
): { where: Where<Resource>; test?: (resource: object) => boolean } {
  if (!text) return { where: { type } };
  let parsed: Filter;
  try {
    parsed = parse(text);
  } catch {
    throw new Problem(400, 'invalid_filter', 'The filter cannot be read. It looks like: userName eq "name@example.com".');
  }
  if (parsed.op === 'eq' && typeof parsed.compValue === 'string') {
    const attribute = parsed.attrPath.toLowerCase();
    if (attribute === (type === 'User' ? 'username' : 'displayname'))
      return { where: { type, name: parsed.compValue.toLowerCase() } };
    if (attribute === 'externalid') return { where: { type, externalId: parsed.compValue } };
  }
  const test = testerOf(lower(parsed));
  return { where: { type }, test: (resource) => test(lower(JSON.parse(JSON.stringify(resource)))) };
}
