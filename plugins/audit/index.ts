import {
  definePlugin,
  pageOf,
  type AuditEvent,
  type ChainId,
  type Page,
  type RouteRequest,
  type SealedEvent,
} from 'ffai-agent/sdk';

/** A row that is no longer JSON is still listed, since that is when someone needs to see it. */
function itemOf({ seq, mac, json, detail }: SealedEvent): { seq: number } & Record<string, unknown> {
  try {
    return { ...(JSON.parse(json) as AuditEvent), seq, mac, detail: detail?.text };
  } catch {
    return { seq, mac, type: 'unreadable', actor: 'system', at: '', payload: {}, detail: json };
  }
}

export default definePlugin<'journal' | 'sessions' | 'audit'>(({ journal, sessions, audit }) => {
  const ofSession = async ({ caller, params }: RouteRequest): Promise<ChainId> => ({
    kind: 'session',
    id: (await sessions.get(caller, params.id!)).id,
  });
  const ofOrg = ({ org }: RouteRequest): ChainId => ({ kind: 'org', id: org.id });

  async function list(chain: ChainId, { page: { cursor, limit } }: RouteRequest): Promise<Page<unknown>> {
    return pageOf((await journal.events(chain, Number(cursor ?? 0), limit + 1)).map(itemOf), limit, ({ seq }) => seq);
  }

  return {
    routes: {
      sessionEvents: async (request) => list(await ofSession(request), request),
      verifySession: async (request) => audit.verify(await ofSession(request)),
      orgEvents: (request) => list(ofOrg(request), request),
      verifyOrg: (request) => audit.verify(ofOrg(request)),
    },
  };
});
