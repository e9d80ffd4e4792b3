// What a SCIM client reads to learn what this server supports.
import type { JsonObject } from 'ffai-agent/sdk';
import { CORE, ENTERPRISE, EXTENSION, GROUP, USER } from './attributes.ts';

export const MOST_RESULTS = 1000;

export const listOf = (resources: unknown[], totalResults = resources.length, startIndex = 1): JsonObject => ({
  schemas: ['urn:ietf:params:scim:api:messages:2.0:ListResponse'],
  totalResults,
  startIndex,
  itemsPerPage: resources.length,
  Resources: resources,
});

function described(properties: JsonObject): JsonObject[] {
  return Object.entries(properties as Record<string, JsonObject>).map(([name, schema]) => {
    const { type, properties: inner } = (schema.items ?? schema) as JsonObject;
    const traits = {
      multiValued: schema.type === 'array',
      required: schema.minLength === 1,
      caseExact: false,
      mutability: 'readWrite',
      returned: 'default',
      uniqueness: schema.minLength ? 'server' : 'none',
    };
    return { name, type: inner ? 'complex' : type, ...traits, subAttributes: inner && described(inner as JsonObject) };
  });
}

export const SCHEMAS = listOf(
  (
    [
      [`${CORE}:User`, 'User', USER],
      [`${CORE}:Group`, 'Group', GROUP],
      [ENTERPRISE, 'EnterpriseUser', EXTENSION],
    ] as const
  ).map(([id, name, properties]) => ({ schemas: [`${CORE}:Schema`], id, name, attributes: described(properties) })),
);

export const RESOURCE_TYPES = listOf(
  ['User', 'Group'].map((name) => ({
    schemas: [`${CORE}:ResourceType`],
    id: name,
    name,
    endpoint: `/${name}s`,
    schema: `${CORE}:${name}`,
    schemaExtensions: name === 'User' ? [{ schema: ENTERPRISE, required: false }] : [],
  })),
);

export const CONFIGURATION = {
  schemas: [`${CORE}:ServiceProviderConfig`],
  patch: { supported: true },
  filter: { supported: true, maxResults: MOST_RESULTS },
  bulk: { supported: false, maxOperations: 0, maxPayloadSize: 0 },
  changePassword: { supported: false },
  sort: { supported: false },
  etag: { supported: false },
  authenticationSchemes: [{ type: 'oauthbearertoken', name: 'Bearer key', description: "A service account's API key." }],
};
