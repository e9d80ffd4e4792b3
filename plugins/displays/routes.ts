import { Problem, pageByName, type Displays, type Handlers, type JsonObject, type RouteRequest } from 'ffai-agent/sdk';
import { checkClientMessage } from './catalog.ts';
import type { DisplayRow } from './entities.ts';
import { createLink, linksOf, openLink, revokeLink } from './links.ts';
import { press } from './press.ts';
import { rendered, type Used } from './service.ts';
import type { DisplayStore } from './store.ts';

const WEEK_HOURS = 168;

const whichOf = ({ params, query: { version, channel = 'web' } }: RouteRequest): Parameters<Displays['render']>[1] => ({
  id: params.id!,
  version: version ? Number(version) : undefined,
  channel,
});

export function routesFor(used: Used, store: DisplayStore, displays: Displays): Handlers['routes'] {
  const own = ({ caller, params }: RouteRequest): Promise<DisplayRow> => store.get(caller, params.id!);
  return {
    list: ({ caller, page, query }) => store.list(caller, page, query.session),
    get: (request) => own(request).then(() => displays.render(request.caller, whichOf(request))),
    delete: async (request) => store.delete(await own(request)),

    async act(request) {
      await own(request);
      const message = await request.body<{ action?: { sourceComponentId: string; context: JsonObject } }>();
      const problem = checkClientMessage(message);
      if (problem) throw new Problem(400, 'invalid_body', problem);
      // The other kind of message is a renderer's report of an error, which asks for nothing.
      if (!message.action) return undefined;
      const { sourceComponentId: component, context } = message.action;
      return press(used, store, request.caller, { ...whichOf(request), component, context }, request.query.session);
    },

    links: async (request) => pageByName(await linksOf(used, await own(request)), request.page, ({ id }) => id),

    async link(request) {
      const display = await own(request);
      const { version, hours = WEEK_HOURS } = await request.body<{ version?: number; hours?: number }>();
      return createLink(used, display, (await store.version(display, version)).version, hours);
    },

    revoke: async (request) => revokeLink(used, await own(request), request.params.link!),

    async open({ caller, params }) {
      const { org, display: id, version, expiresAt } = await openLink(used, caller.org, params.token!);
      return { ...(await rendered(used, caller, await store.version({ org, id, versions: version }), 'web')), expiresAt };
    },
  };
}
