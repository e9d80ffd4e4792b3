import { definePlugin } from 'ffai-agent/sdk';
import { budgetIn, type Used } from './budget.ts';
import { windowOf } from './prices.ts';
import { reportRoutes } from './report.ts';
import { settingRoutes } from './settings.ts';

export default definePlugin<keyof Used>((used) => {
  const budget = budgetIn(used);
  return {
    services: { prices: { window: windowOf, of: budget.pricesOf }, budget },
    routes: { ...settingRoutes(used), ...reportRoutes(used) },
  };
});
