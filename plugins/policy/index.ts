import { MODES, definePlugin, type MemberPrincipal, type PermissionMode, type RouteRequest } from 'ffai-agent/sdk';
import { Engine, type Used } from './engine.ts';
import { explainRoutes } from './explain-routes.ts';
import { ruleRoutes } from './rule-routes.ts';

export default definePlugin<keyof Used>((used) => {
  const engine = new Engine(used);
  const modes = ({ principal }: RouteRequest): object => ({
    modes: Object.keys(MODES).filter((mode) => engine.allowsMode(principal as MemberPrincipal, mode as PermissionMode) === true),
  });
  return { services: { policy: engine }, routes: { ...ruleRoutes(used), ...explainRoutes(used, engine), modes } };
});
