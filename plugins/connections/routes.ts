import { parse, serialize } from 'cookie';
import {
  Problem,
  isProblem,
  notFound,
  pageByName,
  seal,
  unseal,
  type Handlers,
  type Rights,
  type RouteRequest,
} from 'ffai-agent/sdk';
import { connectionsOf, idOf, type Connection, type Used } from './catalog.ts';
import { CALLBACK, CLIENT_DOCUMENT, clientMetadataOf } from './client.ts';
import type { Pending } from './flow.ts';
import type { Grants } from './grants.ts';

const PAGE = '#/settings/connections';
const COOKIE = 'ffai_connect';

export function connectionRoutes(used: Used, grants: Grants): Handlers['routes'] {
  const { database, callers, turns, sessions, http, keys } = used;
  const rootKey = (): string => keys.previousId ?? keys.id;
  const cookie = (value: string, maxAge: number): string =>
    serialize(COOKIE, value, { httpOnly: true, sameSite: 'lax', path: CALLBACK, secure: http.url.startsWith('https:'), maxAge });

  async function named({ caller }: RouteRequest, id: string | undefined, kinds: string[]): Promise<[Rights, Connection]> {
    const rights = (await callers.rights(caller))!;
    const connection = (await connectionsOf(used, rights)).find(
      (candidate) => idOf(candidate) === id && kinds.includes(candidate.spec.kind),
    );
    if (!connection) throw notFound('connection of that kind');
    return [rights, connection];
  }

  /** Answers each request that waited for this connection, and returns those sessions. */
  async function resume({ caller }: RouteRequest, connection: Connection): Promise<string[]> {
    const { items } = await sessions.requests(caller, { limit: 1000 });
    const waiting = items.filter(({ ask }) => ask.kind === 'connect' && ask.connection === idOf(connection));
    const answers = await Promise.allSettled(
      waiting.map(({ sessionId, id }) => turns.answer({ caller, sessionId, requestId: id, answer: { decision: 'allow' } })),
    );
    return waiting.filter((_, index) => answers[index]!.status === 'fulfilled').map(({ sessionId }) => sessionId);
  }

  // The cookie opens only for the member who began, so nobody can be led to connect someone else's account.
  async function connect(request: RouteRequest): Promise<string> {
    let pending: Pending & { id: string; back?: string };
    try {
      const [keyId, sealed] = parse(request.raw.headers.cookie ?? '')[COOKIE]!.split('.');
      pending = JSON.parse(unseal(keys.derive('pending', keyId), request.caller.member, sealed!).toString()) as typeof pending;
    } catch {
      throw new Problem(400, 'connect_expired', 'Connecting took too long, or began in another browser. Start again.');
    }
    const [rights, connection] = await named(request, pending.id, ['oauth', 'entra']);
    const flow = await grants.oauthFor(rights, connection);
    const tokens = await flow.finish(new URL(http.url + request.raw.url!), pending).catch((error: Error & { error?: string }) => {
      throw isProblem(error.cause)
        ? error.cause
        : new Problem(
            400,
            'connect_refused',
            `${connection.spec.title} did not grant access (${(error.error ?? error.message).slice(0, 200)}).`,
          );
    });
    await grants.save(rights, connection, tokens);
    const [session] = await resume(request, connection);
    return pending.back ? `#${pending.back}` : session ? `#session=${session}` : PAGE;
  }

  /** A browser is taken back to the page, which puts the code into words. */
  function pageFor({ raw }: RouteRequest, error: unknown): string {
    if (isProblem(error) && raw.headers.accept?.includes('text/html')) return `${PAGE}/${error.code}`;
    throw error;
  }

  return {
    async list({ caller, page }) {
      const rows = await database
        .unscoped()
        .query<{ connection: string; connected_at: string }>(
          'select connection, connected_at from connections where member = $1',
          [caller.member],
        );
      const since = new Map(rows.map((row) => [row.connection, new Date(row.connected_at)]));
      const rights = (await callers.rights(caller))!;
      const offered = (await connectionsOf(used, rights)).filter(({ spec }) => spec.kind !== 'shared');
      const items = offered.map((connection) => ({
        id: idOf(connection),
        title: connection.plugin.translate(connection.spec.title, rights.member.language),
        kind: connection.spec.kind as string,
        hosts: connection.spec.hosts,
      }));
      // One whose plugin has since been switched off can still be revoked.
      for (const id of since.keys())
        if (!items.some((item) => item.id === id)) items.push({ id, title: id, kind: 'unavailable', hosts: [] });
      return pageByName(
        items.map((item) => ({ ...item, connectedAt: since.get(item.id) })),
        page,
        ({ id }) => id,
      );
    },

    async putKey(request) {
      const [rights, connection] = await named(request, request.params.id, ['apiKey']);
      await grants.save(rights, connection, { access: (await request.body<{ key: string }>()).key.trim() });
      return { resumed: await resume(request, connection) };
    },

    async revoke({ caller, params, actor }) {
      if (!/^[\w. -]+$/.test(params.id!) || !(await grants.revoke((await callers.rights(caller))!, params.id!, actor)))
        throw notFound('connection');
    },

    async begin(request) {
      const [rights, connection] = await named(request, request.params.id, ['oauth', 'entra']);
      const flow = await grants.oauthFor(rights, connection);
      const begun = await flow.begin(http.url + CALLBACK, await grants.scopeFor(rights, connection)).catch((err: unknown) => {
        used.log.warn({ err, connection: idOf(connection) }, 'A sign-in could not be started.');
        request.response.writeHead(303, { location: `${http.url}/${pageFor(request, err)}` }).end();
      });
      if (!begun) return;
      const { url, ...checks } = begun;
      const sealed = seal(
        keys.derive('pending', rootKey()),
        rights.member.id,
        Buffer.from(JSON.stringify({ id: idOf(connection), back: request.query.back, ...checks })),
      );
      request.response.writeHead(303, { location: url, 'set-cookie': cookie(`${rootKey()}.${sealed}`, 600) }).end();
    },

    clientDocument: () => ({
      client_id: http.url + CLIENT_DOCUMENT,
      ...clientMetadataOf(http.url),
      token_endpoint_auth_method: 'none',
    }),

    async finish(request) {
      const page = await connect(request).catch((error: unknown) => pageFor(request, error));
      request.response.writeHead(303, { location: `${http.url}/${page}`, 'set-cookie': cookie('', 0) }).end();
    },
  };
}
