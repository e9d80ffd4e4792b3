import { definePlugin } from 'ffai-agent/sdk';
import { budgetIn, type Used } from './budget.ts';
import { prices } from './prices.ts';
import { reportRoutes } from './report.ts';
import { settingRoutes } from './settings.ts';

export default definePlugin<keyof Used>((used) => ({
  services: { prices, budget: budgetIn(used) },
  routes: { ...settingRoutes(used), ...reportRoutes(used) },
}));
