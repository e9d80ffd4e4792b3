import { definePlugin } from 'ffai-agent/sdk';
import { CONFIGURATION, RESOURCE_TYPES, SCHEMAS } from './discovery.ts';
import { resourceRoutes, type Used } from './resources.ts';

export default definePlugin<keyof Used>((used) => ({
  routes: {
    ...resourceRoutes(used, 'User'),
    ...resourceRoutes(used, 'Group'),
    configuration: () => CONFIGURATION,
    resourceTypes: () => RESOURCE_TYPES,
    schemas: () => SCHEMAS,
  },
}));
