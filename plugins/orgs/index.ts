import { definePlugin } from 'ffai-agent/sdk';
import { directoryIn, memberRoutes } from './members.ts';
import { rightsIn } from './rights.ts';
import { switchRoutes } from './switches.ts';

export default definePlugin<'database' | 'snapshots' | 'contributions' | 'audit'>((services) => ({
  services: { ...rightsIn(services), directory: directoryIn(services) },
  routes: { ...memberRoutes(services), ...switchRoutes(services) },
}));
