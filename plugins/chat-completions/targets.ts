import { memoise, type Dialect, type Endpoint, type Target, type Wire } from 'ffai-agent/sdk';
import OpenAI from 'openai';

export type Targets = (endpoint: Endpoint, path: string, query?: Record<string, string | undefined>) => Promise<Target>;

/** The `openai` package works out the address and the headers. `target` keeps what `build` makes. */
export function targetsFor(wire: Wire, { basePath = '', keyHeader }: Dialect): { build: Targets; target: Targets } {
  const build: Targets = async (endpoint, path, query) => {
    const { origin, pathname, searchParams } = new URL(endpoint.baseUrl);
    const apiKey = endpoint.apiKey || 'none';
    // The nulls keep it from reading the environment.
    const client = new OpenAI({
      baseURL: origin + (pathname.replace(/(\/chat\/completions|\/responses)?\/*$/, '') || basePath),
      apiKey,
      adminAPIKey: null,
      organization: null,
      project: null,
      webhookSecret: null,
      logLevel: 'off',
      maxRetries: 0,
      defaultQuery: Object.fromEntries(searchParams),
    });
    const headers = keyHeader ? { authorization: null, [keyHeader]: apiKey } : { authorization: `Bearer ${apiKey}` };
    return wire.target(endpoint, await client.buildRequest({ method: 'post', path, query, body: {}, headers }));
  };
  const kept = memoise((_endpoint: Endpoint): Record<string, Promise<Target>> => ({}));
  return { build, target: (endpoint, path) => (kept(endpoint)[path] ??= build(endpoint, path)) };
}
