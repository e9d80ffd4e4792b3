// The attributes that are kept, and the changes that PATCH makes to them. All others, passwords among them, are dropped.
import { Problem, isObject, messageOf, validatorFor, type JsonObject } from 'ffai-agent/sdk';
import { scimPatch } from 'scim-patch';

export const ENTERPRISE = 'urn:ietf:params:scim:schemas:extension:enterprise:2.0:User';
export const CORE = 'urn:ietf:params:scim:schemas:core:2.0';

export interface Attributes {
  userName?: string;
  displayName?: string;
  externalId?: string;
  active?: boolean;
  name?: { formatted?: string; givenName?: string; familyName?: string };
  emails?: { value?: string; type?: string; primary?: boolean }[];
  preferredLanguage?: string;
  timezone?: string;
  members?: { value: string }[];
  [ENTERPRISE]?: { department?: string };
}

const text = { type: 'string', maxLength: 256 };
const object = (properties: JsonObject, more?: JsonObject): JsonObject => ({ type: 'object', properties, ...more });

export const USER = {
  userName: { ...text, minLength: 1 },
  displayName: text,
  active: { type: 'boolean' },
  name: object({ formatted: text, givenName: text, familyName: text }),
  emails: { type: 'array', maxItems: 20, items: object({ value: text, type: text, primary: { type: 'boolean' } }) },
  preferredLanguage: text,
  timezone: text,
};
export const GROUP = {
  displayName: { ...text, minLength: 1 },
  members: { type: 'array', items: object({ value: text }, { required: ['value'] }) },
};
export const EXTENSION = { department: text };

const SCHEMAS = {
  User: object({ ...USER, externalId: text, [ENTERPRISE]: object(EXTENSION) }, { required: ['userName'] }),
  Group: object({ ...GROUP, externalId: text }, { required: ['displayName'] }),
};

const NAMES = [
  ...Object.keys({ ...USER, ...GROUP, ...EXTENSION }),
  'externalId',
  ENTERPRISE,
  'formatted',
  'givenName',
  'familyName',
  'value',
  'type',
  'primary',
];
const spelling = new Map(NAMES.map((name) => [name.toLowerCase(), name]));

/** Names are not case-sensitive, and Entra ID sends booleans as "True" and "False". */
function known(value: unknown, name?: string): unknown {
  if (Array.isArray(value)) return value.map((item) => known(item, name));
  if (typeof value === 'string' && (name === 'active' || name === 'primary') && /^(true|false)$/i.test(value))
    return value.toLowerCase() === 'true';
  if (!isObject(value)) return value;
  const fields = Object.entries(value).map(([key, item]) => [spelling.get(key.toLowerCase()), item] as const);
  return Object.fromEntries(fields.filter(([key, item]) => key && item !== null).map(([key, item]) => [key, known(item, key)]));
}

export function attributesOf(type: keyof typeof SCHEMAS, given: unknown): Attributes {
  const kept = Object.entries(known(given) as JsonObject).filter(([name]) => name in (SCHEMAS[type].properties as JsonObject));
  const attributes = Object.fromEntries(kept);
  const problem = validatorFor(SCHEMAS[type])(attributes);
  if (problem) throw new Problem(400, 'invalid_body', problem);
  return attributes;
}

export interface Operation {
  op: string;
  path?: string;
  value?: unknown;
}

/** The path with its names spelled as they are kept, or nothing if it names an attribute that is not. */
function knownPath(path: string): { path: string; last: string } | undefined {
  if (path.toLowerCase() === ENTERPRISE.toLowerCase()) return undefined;
  const [, urn = '', first = '', filter = '', second] = /^(urn:[\w:.]+:)?(\w+)(\[.*\])?(?:\.(\w+))?$/is.exec(path) ?? [];
  const [name, sub] = [spelling.get(first.toLowerCase()), second && spelling.get(second.toLowerCase())];
  const isEnterprise = urn.toLowerCase() === `${ENTERPRISE.toLowerCase()}:`;
  if (!name || (second && !sub) || (urn && !isEnterprise && !urn.toLowerCase().startsWith(CORE))) return undefined;
  return { path: `${isEnterprise ? `${ENTERPRISE}:` : ''}${name}${filter}${sub ? `.${sub}` : ''}`, last: sub || name };
}

/** The library walks whatever path it is given, so it gets only paths and values with known names. */
function knownOperations({ op: given, path, value }: Operation): Operation[] {
  const op = given.toLowerCase();
  const prefix = path === undefined ? '' : path.toLowerCase() === ENTERPRISE.toLowerCase() ? `${ENTERPRISE}:` : undefined;
  if (prefix !== undefined && op !== 'remove' && isObject(value))
    return Object.entries(value).flatMap(([key, item]) => knownOperations({ op, path: prefix + key, value: item }));
  if (path === undefined) throw new Problem(400, 'invalid_body', 'An operation needs a path, or an object as its value.');
  const target = knownPath(path);
  if (!target) return [];
  if (value === null) return [{ op: 'remove', path: target.path }];
  const isList = ['members', 'emails'].includes(target.path) && value !== undefined;
  return [{ op, path: target.path, value: known(isList ? [value].flat() : value, target.last) }];
}

export function patched(type: keyof typeof SCHEMAS, attributes: Attributes, operations: readonly Operation[]): Attributes {
  let result: Attributes = { [type === 'Group' ? 'members' : 'emails']: [], ...structuredClone(attributes) };
  for (const operation of operations.flatMap(knownOperations)) {
    // The library compares every member with every other, which a group of thousands cannot wait for.
    if (operation.path === 'members' && operation.op !== 'replace' && operation.value) {
      const given = operation.value as { value: string }[];
      const named = new Set(given.map((member) => member?.value));
      result.members = [
        ...(result.members ?? []).filter(({ value }) => !named.has(value)),
        ...(operation.op === 'add' ? given : []),
      ];
      continue;
    }
    try {
      result = scimPatch({ members: [], ...result } as never, [operation as never]);
    } catch (error) {
      throw new Problem(400, 'invalid_body', `The operation on ${operation.path} cannot be applied. ${messageOf(error)}`);
    }
  }
  return attributesOf(type, result);
}
