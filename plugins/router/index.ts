import { definePlugin, isProblem, andThen } from 'ffai-agent/sdk';
import { Health } from './health.ts';
import { proposalsOf } from './proposals.ts';
import { ModelRouter } from './router.ts';
import { routesOf } from './routes.ts';
import { DEMO, Setups, type Used } from './settings.ts';

export default definePlugin<keyof Used>((used) => {
  const [setups, health] = [new Setups(used), new Health()];
  const router = new ModelRouter(used, setups, health);
  const { routes, jobs } = proposalsOf(used, setups);

  return {
    services: {
      router,
      routing: {
        embeddingModel: (rights, folder) =>
          andThen(setups.of(rights.org.id), ({ settings: { embeddingModel: name } }) =>
            name === undefined
              ? undefined
              : andThen(used.profiles.shelf(rights, folder), (shelf) => (isProblem(shelf.find(name)) ? undefined : name)),
          ),
      },
    },
    routes: { ...routesOf(used, setups, health, router), ...routes },
    jobs,
    startup: {
      check(print) {
        const providers = used.contributions.list('providers').map(({ name }) => name);
        const { model, fallbacks } = setups.operators;
        if (model === DEMO)
          print('No model is configured, so a scripted demo answers. Set FFAI_MODEL, or connect a model as an admin.');
        const wrong = [model, ...fallbacks].find(
          (name) => name !== DEMO && !providers.includes(/^([^/]+)\/[!-~]+$/.exec(name)?.[1] ?? ''),
        );
        if (wrong === undefined) return;
        throw new Error(
          `${wrong === model ? 'FFAI_MODEL is' : 'FFAI_MODEL_FALLBACKS holds'} "${wrong}". It must be provider/model, such as compatible/gpt-4o. The providers are: ${providers.join(', ')}.`,
        );
      },
    },
  };
});
