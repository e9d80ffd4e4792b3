import { definePlugin } from 'ffai-agent/sdk';
import { CONFIGURATION, RESOURCE_TYPES, SCHEMAS } from './discovery.ts';
import { resourceRoutes, type Used } from './resources.ts';

const ERROR_TYPES: Record<string, string> = {
  400: 'invalidValue',
  invalid_filter: 'invalidFilter',
  invalid_json: 'invalidSyntax',
  member_exists: 'uniqueness',
  already_exists: 'uniqueness',
};

export default definePlugin<keyof Used>((used) => ({
  errorForms: {
    scim: ({ status, code, detail }) => ({
      schemas: ['urn:ietf:params:scim:api:messages:2.0:Error'],
      status: String(status),
      scimType: ERROR_TYPES[code] ?? ERROR_TYPES[status],
      detail,
    }),
  },
  routes: {
    ...resourceRoutes(used, 'User'),
    ...resourceRoutes(used, 'Group'),
    configuration: () => CONFIGURATION,
    resourceTypes: () => RESOURCE_TYPES,
    schemas: () => SCHEMAS,
  },
}));
