// Puts the models that could serve a request in order, and says why each is there.
import { Problem, isProblem, type Model, type Route, type RouteQuery, type Shelf } from 'ffai-agent/sdk';
import type { Rule } from './entities.ts';
import type { Standing } from './health.ts';
import { DEMO, type Setup } from './settings.ts';
import { matches, type Signals } from './signals.ts';

/** A light turn goes to the cheap model only while the conversation takes less of its window than this. */
const ROOMY = 0.6;
const FILE_KINDS = { vision: 'images', pdf: 'scanned PDFs', audio: 'audio' };

const LIGHT = 'a light turn';
export const NEAR_LIMIT = 'near a quota';

export interface Circumstances {
  readonly query: RouteQuery;
  readonly signals: Signals;
  readonly setup: Setup;
  readonly shelf: Shelf;
  standing(model: string): Standing;
  /** Lower than its own, once it has refused this session's prompt. */
  windowOf(model: Model): number;
  /** In dollars, for a call of this size. */
  cost(model: Model): number;
}

export interface Plan {
  readonly routes: readonly Route[];
  readonly skipped: readonly { model: string; problem: Problem }[];
  /** Nothing but the turn's weight decided between the cheap model and the others. */
  readonly turnsOnWeight: boolean;
}

function unreadable({ name, can }: Model, { files }: Signals): Problem | undefined {
  const file = files.find(({ native, text }) => text === undefined && !(native && can[native]));
  if (!file) return undefined;
  const kind = file.native ? FILE_KINDS[file.native] : 'such files';
  return new Problem(
    422,
    'file_not_readable',
    `${name} cannot read ${kind}, so ${JSON.stringify(file.name)} was not sent. Choose a model that can, or leave the file out.`,
  );
}

/** Those that pass come first, and the order within each part stays. */
const preferring = (routes: readonly Route[], passes: (route: Route) => boolean): Route[] =>
  routes.toSorted((a, b) => Number(passes(b)) - Number(passes(a)));

export function plan(circumstances: Circumstances): Plan {
  const { query, signals, setup, shelf, standing, windowOf, cost } = circumstances;
  const { model: usual, fallbacks, cheapModel, lightTurns = true, rules = [] } = setup.settings;
  const skipped: Plan['skipped'][number][] = [];

  function usable(names: readonly (string | undefined)[], reason: string): Route[] {
    return names.flatMap((name) => {
      if (name === undefined) return [];
      const found =
        name.startsWith('demo/') && usual !== DEMO
          ? new Problem(400, 'unknown_model', 'The demo answers only while no model is set.')
          : shelf.find(name);
      const problem = isProblem(found) ? found : unreadable(found, signals);
      if (problem) skipped.push({ model: name, problem });
      return problem ? [] : { ...(found as Model), reason, window: windowOf(found as Model) };
    });
  }

  function ranked(routes: Route[], by: Rule['by'] = 'order'): Route[] {
    // A model that has not been timed comes first, so that it is.
    const scores = {
      order: () => 0,
      cost,
      latency: ({ name }: Route) => standing(name).firstMs ?? 0,
      success: ({ name }: Route) => -standing(name).success,
    };
    return routes.toSorted((a, b) => scores[by](a) - scores[by](b));
  }

  const staying = (routes: Route[]): Route[] => {
    const warm = routes.find(({ name, can }) => name === signals.warm && can.caching);
    return warm && warm !== routes[0] ? [{ ...warm, reason: 'its cache is warm' }, ...routes] : routes;
  };

  /** The first strategy that has a usable model decides. */
  function choose(others: Route[]): [routes: Route[], turnsOnWeight?: boolean] {
    if (query.model) {
      const asked = usable([query.model], 'requested');
      return [asked.length > 0 ? [...asked, ...others] : []];
    }
    const cheap = (reason: string): Route[] => usable([cheapModel], reason);
    const pinned = [
      ...usable([shelf.folder?.model], "pinned to the session's folder"),
      ...usable([setup.choices.get(query.rights.member.id)?.model], 'pinned by the member'),
    ].slice(0, 1);
    const main = [...usable([usual], usual === DEMO ? 'no model is configured' : 'default'), ...others];
    const saving = query.isNearLimit ? cheap(NEAR_LIMIT) : [];
    if (pinned.length + saving.length > 0) return [[...saving, ...(pinned.length > 0 ? [...pinned, ...others] : main)]];
    for (const rule of rules) {
      const routes = matches(rule, signals) ? ranked(usable(rule.models, `rule ${JSON.stringify(rule.name)}`), rule.by) : [];
      if (routes.length > 0) return [[...staying(routes), ...main]];
    }
    if (!cheapModel || query.purpose !== 'turn' || signals.preference === 'best') return [staying(main)];
    const roomy = (reason: string): Route[] => cheap(reason).filter(({ window }) => signals.tokens < ROOMY * window);
    if (signals.preference === 'cheap') return [[...roomy('the member prefers cheap'), ...main]];
    if (signals.preference === 'fast')
      return [
        staying([
          ...ranked([...main.slice(0, 1), ...roomy('')], 'latency').map((route) => ({
            ...route,
            reason: 'the member prefers fast',
          })),
          ...main,
        ]),
      ];
    const light = lightTurns ? roomy(LIGHT) : [];
    const isWarm = main.some(({ name, can }) => name === signals.warm && can.caching);
    return [staying([...(signals.isLight ? light : []), ...main]), light.length > 0 && !isWarm];
  }

  const [afresh, isOpen = false] = choose(query.patience === 'once' ? [] : usable(fallbacks, 'a fallback'));
  const mayGoOn = afresh[0] !== undefined && afresh[0].reason !== NEAR_LIMIT;
  const going = mayGoOn ? usable([signals.working], 'it goes on with its tool calls') : [];
  const chosen = going[0]?.name === afresh[0]?.name ? afresh : [...going, ...afresh];
  const turnsOnWeight = isOpen && going.length === 0;
  if (chosen.length < 2) return { routes: chosen, skipped, turnsOnWeight };
  const unique = chosen.filter(({ name }, index) => chosen.findIndex((other) => other.name === name) === index);
  const fitting = preferring(unique, ({ window }) => signals.ownTokens < window);
  const [first, ...rest] = preferring(fitting, ({ name }) => standing(name).coolUntil <= Date.now());
  const why =
    first === unique[0]
      ? ''
      : `, since ${unique[0]!.name} ${fitting[0] === unique[0] ? 'has just failed' : 'has too small a window'}`;
  return { routes: [{ ...first!, reason: first!.reason + why }, ...rest], skipped, turnsOnWeight };
}
