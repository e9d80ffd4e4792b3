import { definePlugin, type RouteRequest } from 'ffai-agent/sdk';
import { appRoutes } from './apps.ts';
import { purge } from './purge.ts';
import type { Server } from './server.ts';
import { metadataOf, type Used } from './terms.ts';

export default definePlugin<keyof Used>((used) => {
  let server: Promise<Server> | undefined;
  const by = (name: keyof Server) => async (request: RouteRequest) =>
    (await (server ??= import('./server.js').then(({ createServer }) => createServer(used))))[name](request);

  return {
    routes: {
      metadata: () => metadataOf(used.http.url),
      register: by('register'),
      authorize: by('authorize'),
      resume: by('serve'),
      token: by('serve'),
      revoke: by('serve'),
      request: by('request'),
      answer: by('answer'),
      ...appRoutes(used),
    },
    errorForms: { oauth: ({ code, detail }) => ({ error: code, error_description: detail }) },
    jobs: { purge: () => purge(used) },
  };
});
