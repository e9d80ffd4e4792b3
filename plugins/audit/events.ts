// Listing, searching and exporting events, and verifying one session's.
import { chainName, isUuid, notFound, pageOf } from 'ffai-agent/sdk';
import type { AuditEvent, ChainId, EventQuery, Handlers, JsonObject, RouteRequest, StoredEvent } from 'ffai-agent/sdk';
import { parsed, type Checkpoints, type Used } from './checkpoints.ts';

const EVENTS_AT_ONCE = 2000;
const COLUMNS = ['at', 'chain', 'seq', 'type', 'actor', 'tool', 'verdict', 'risk', 'payload', 'detail', 'mac'];

/** A row that is no longer an event is still listed, since that is when someone needs to see it. */
function itemOf({ seq, mac, json, detail }: StoredEvent): Pick<AuditEvent, 'seq' | 'payload'> & JsonObject {
  return { type: 'unreadable', actor: 'system', at: '', payload: {}, ...parsed(json), seq, mac, detail: detail?.text };
}

/** A day as `to` is included whole. */
function queryOf({ query: { format: _format, from, to, ...facets } }: RouteRequest): EventQuery {
  return {
    ...facets,
    from: from ? Date.parse(from) : undefined,
    to: to ? Date.parse(to) + (to.length === 10 ? 86_400_000 : 0) : undefined,
  };
}

export function eventRoutes({ trail, sessions, audit }: Used, checkpoints: Checkpoints): Handlers['routes'] {
  async function* matching(org: string, query: EventQuery): AsyncGenerator<ReturnType<typeof itemOf>[]> {
    for (let cursor: string | undefined = ''; cursor !== undefined;) {
      const rows: Awaited<ReturnType<typeof trail.search>> = await trail.search(org, query, { cursor, limit: EVENTS_AT_ONCE });
      yield rows.map(itemOf);
      cursor = rows[EVENTS_AT_ONCE - 1]?.cursor;
    }
  }

  /** Every checkpoint, then every event that they cover, byte for byte as it was sealed. */
  async function* wholeTrail(org: string): AsyncGenerator<string> {
    const covered = new Map<string, number>();
    let latest = 0;
    for await (const checkpoint of checkpoints.all(org)) {
      for (const [chain, seq] of checkpoint.heads) covered.set(chain, Math.max(seq, covered.get(chain) ?? 0));
      latest = checkpoint.n;
      yield `${JSON.stringify({ checkpoint })}\n`;
    }
    let length = 0;
    for await (const page of trail.scanOrg(org)) {
      let text = '';
      for (const item of page) {
        if ('chain' in item) {
          length = covered.get(chainName(item.chain)) ?? 0;
          // A chain that was falsely marked as signed goes in whole, so that verifying the export shows it.
          if (item.isMarkedSigned && item.head!.seq > length && (await checkpoints.all(org, latest).next()).done)
            length = Infinity;
        } else if (item.seq <= length)
          text += `{"event":${item.json},${JSON.stringify({ mac: item.mac, detail: item.detail }).slice(1)}\n`;
      }
      yield text;
    }
  }

  async function ownChain({ caller, params }: RouteRequest): Promise<ChainId> {
    return { kind: 'session', id: (await sessions.get(caller, params.id!)).id };
  }

  async function anyChain({ org, params }: RouteRequest): Promise<ChainId> {
    const [id] = isUuid(params.id!) ? await trail.sessions(org.id, { id: params.id }, undefined, 1) : [];
    if (!id) throw notFound('session');
    return { kind: 'session', id };
  }

  async function list(chain: ChainId, { page: { cursor = '0', limit } }: RouteRequest): Promise<unknown> {
    return pageOf((await trail.events(chain, Number(cursor), limit + 1)).map(itemOf), limit, ({ seq }) => seq);
  }

  return {
    sessionEvents: async (request) => list(await ownChain(request), request),
    chainEvents: async (request) => list(await anyChain(request), request),
    verifySession: async (request) => audit.verify(await ownChain(request)),
    verifyChain: async (request) => audit.verify(await anyChain(request)),

    async search(request) {
      const { cursor, limit } = request.page;
      const { items, nextCursor } = pageOf(
        await trail.search(request.org.id, queryOf(request), { cursor, limit: limit + 1 }),
        limit,
        (row) => row.cursor,
      );
      return { items: items.map(itemOf), nextCursor };
    },

    async export(request) {
      const [org, query, { format = 'jsonl', ...filters }] = [request.org.id, queryOf(request), request.query];
      await audit.append({ org, actor: request.actor, type: 'audit.exported', payload: { format, filters } });
      async function* rows(): AsyncGenerator<object> {
        for await (const items of matching(org, query))
          yield* items.map((item) => ({
            ...item,
            tool: item.payload?.tool,
            verdict: item.payload?.verdict,
            risk: item.payload?.risk,
          }));
      }
      async function* lines(): AsyncGenerator<string> {
        for await (const items of matching(org, query)) yield items.map((item) => `${JSON.stringify(item)}\n`).join('');
      }
      if (format === 'csv') return request.downloadCsv('audit.csv', COLUMNS, rows());
      const isWhole = Object.keys(filters).length === 0;
      if (isWhole) await checkpoints.cut(org);
      await request.download('audit.jsonl', 'application/jsonl', isWhole ? wholeTrail(org) : lines());
    },
  };
}
