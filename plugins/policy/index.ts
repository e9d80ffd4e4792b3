import { definePlugin } from 'ffai-agent/sdk';
import { Engine, type Used } from './engine.ts';
import { explainRoutes } from './explain-routes.ts';
import { ruleRoutes } from './rule-routes.ts';

export default definePlugin<keyof Used>((used) => {
  const engine = new Engine(used);
  return { services: { policy: engine }, routes: { ...ruleRoutes(used), ...explainRoutes(used, engine) } };
});
