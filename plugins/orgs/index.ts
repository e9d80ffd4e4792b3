import { definePlugin } from 'ffai-agent/sdk';
import { departmentRoutes } from './departments.ts';
import { directoryIn } from './directory.ts';
import { memberRoutes } from './members.ts';
import { organisationRoutes } from './organisations.ts';
import { rightsIn } from './rights.ts';
import { roleRoutes } from './roles.ts';
import type { Used } from './structure.ts';
import { switchRoutes } from './switches.ts';

export default definePlugin<keyof Used>((used) => ({
  services: { ...rightsIn(used), directory: directoryIn(used) },
  routes: {
    ...organisationRoutes(used),
    ...memberRoutes(used),
    ...departmentRoutes(used),
    ...roleRoutes(used),
    ...switchRoutes(used),
  },
}));
