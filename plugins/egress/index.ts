import { definePlugin, isProblem, type Egress } from 'ffai-agent/sdk';
import { Agent, EnvHttpProxyAgent, fetch, type Dispatcher } from 'undici';
import { classifier } from './addresses.ts';
import { checkBeforeProxy, guardedConnector } from './guard.ts';

export default definePlugin<'settings'>(({ settings: { env } }) => {
  const isAllowed = classifier(env.FFAI_EGRESS_ALLOW ?? '');
  const httpsProxy = env.HTTPS_PROXY ?? env.https_proxy;
  const agent = (options: Agent.Options): Dispatcher =>
    httpsProxy
      ? new EnvHttpProxyAgent({ ...options, httpProxy: '', httpsProxy, noProxy: env.NO_PROXY ?? env.no_proxy ?? '' })
      : new Agent(options);

  const open = agent({});
  const guarded = agent({ connect: guardedConnector(isAllowed) });
  const dispatcher = httpsProxy ? guarded.compose(checkBeforeProxy(isAllowed)) : guarded;

  const guardedFetch: Egress['fetch'] = (url, init) =>
    fetch(url, { ...init, dispatcher }).catch((error: Error) => {
      throw isProblem(error.cause) ? error.cause : error;
    });

  return {
    services: {
      egress: (consumer) => ({
        dispatcher,
        fetch: guardedFetch,
        unguarded() {
          if (!consumer?.isGranted('operator-addresses'))
            throw new Error(`The plugin ${consumer?.id} needs the "operator-addresses" grant for this.`);
          return open;
        },
      }),
    },
    stop: async () => void (await Promise.all([open.destroy(), guarded.destroy()])),
  };
});
