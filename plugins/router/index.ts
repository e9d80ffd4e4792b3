import { Problem, definePlugin, type ModelErrorCode, type Route, type RouteQuery } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';

const DEMO = 'demo/demo';
const MODEL = /^([a-z][\w-]*)\/([!-~]{1,200})$/;
/** For a model whose window the price list does not know. */
const USUAL_WINDOW = 128_000;

const PASSING: readonly ModelErrorCode[] = ['model_rate_limited', 'model_overloaded', 'model_unreachable'];
const RETRIES = 2;
/** How often a prompt that overflows is cut further and sent again. */
const SHRINKS = 6;
const SMALLEST_WINDOW = 2000;
const LONGEST_WAIT_MS = 30_000;

export default definePlugin<'contributions' | 'settings' | 'prices'>(({ contributions, settings, prices }) => {
  const configured = settings.env.FFAI_MODEL;
  const usual = configured ?? DEMO;
  const setWindow = Number(settings.env.FFAI_MODEL_WINDOW ?? 0);
  if (!Number.isInteger(setWindow) || setWindow < 0)
    throw new Error('FFAI_MODEL_WINDOW must be a number of tokens, such as 32768.');
  /** Windows that turned out smaller than listed, kept for a while so that each turn need not find out again. */
  const learned = new LRUCache<string, number>({ max: 1000, ttl: 600_000 });

  function route({ rights, model: asked, isNearLimit }: RouteQuery): Route {
    const [, provider, model] = MODEL.exec(asked ?? usual) ?? [];
    const entry = contributions.list('providers').find(({ name }) => name === provider);
    if (asked !== undefined && (!entry || (provider === 'demo' && asked !== usual))) {
      throw new Problem(
        400,
        'unknown_model',
        `The model ${JSON.stringify(asked)} is not available. Name one as provider/model, or leave it out to use ${usual}.`,
      );
    }
    if (!entry?.plugin.isOn(rights)) {
      throw new Problem(
        409,
        'model_unavailable',
        `The provider ${provider} is not switched on. An admin can switch it on, or the operator can set FFAI_MODEL.`,
      );
    }
    const known = provider === 'demo' ? undefined : ((asked ?? usual) === usual && setWindow) || prices.window(model!);
    const window = Math.min(known ?? USUAL_WINDOW, learned.get(`${rights.org.id} ${provider}/${model}`) ?? Infinity);
    const reason = asked ? 'requested' : configured ? 'default' : 'no model is configured';
    return {
      provider: provider!,
      model: model!,
      window,
      reason: isNearLimit ? `${reason}; near a quota, with no cheaper model set` : reason,
    };
  }

  return {
    services: {
      router: {
        route,
        // The same model again, and never another: the demo in particular is no fallback.
        recover({ rights }, { route: failed, error, failures, promptTokens, hasHistory }) {
          if (error.code === 'model_context_overflow' && hasHistory && failures <= SHRINKS) {
            const window = Math.max(SMALLEST_WINDOW, Math.floor(Math.min(failed.window, promptTokens) * 0.6));
            learned.set(`${rights.org.id} ${failed.provider}/${failed.model}`, window);
            return { route: { ...failed, window }, delayMs: 0 };
          }
          const delayMs = error.retryAfterMs ?? 500 * 2 ** (failures - 1) * (0.75 + Math.random() / 2);
          return PASSING.includes(error.code) && failures <= RETRIES && delayMs <= LONGEST_WAIT_MS
            ? { route: failed, delayMs }
            : undefined;
        },
      },
    },
    routes: { model: () => ({ model: usual, demo: usual === DEMO }) },
    startup: {
      check(print) {
        const providers = contributions.list('providers').map(({ name }) => name);
        if (!configured) print('No model is configured, so a scripted demo answers. Set FFAI_MODEL to use a real one.');
        else if (!providers.includes(MODEL.exec(configured)?.[1] ?? '')) {
          throw new Error(
            `FFAI_MODEL is "${configured}". It must be provider/model, such as compatible/gpt-4o. The providers are: ${providers.join(', ')}.`,
          );
        }
      },
    },
  };
});
