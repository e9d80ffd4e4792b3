import {
  Problem,
  idempotencyKeyOf,
  type Answer,
  type FileBlock,
  type Handlers,
  type OpenRequest,
  type RouteRequest,
  type Services,
  type TurnHandle,
} from 'ffai-agent/sdk';
import { streamTurn } from './sse.ts';

/** Streams the turn to a client that accepts that, and otherwise waits for its result. */
async function follow({ raw, response }: RouteRequest, turn: TurnHandle): Promise<unknown> {
  if (/text\/event-stream/i.test(raw.headers.accept ?? '')) return streamTurn(response, turn);
  const { request, ...result } = await turn.done;
  return { ...result, request: request && itemOf(request) };
}

const itemOf = ({ ask, ...request }: OpenRequest): unknown => ({ ...request, requestId: request.id, ...ask });

function answerIn({ decision, text }: { decision?: 'allow' | 'deny'; text?: string }): Answer {
  if ((decision === undefined) === (text === undefined))
    throw new Problem(400, 'invalid_body', 'An answer has either "decision" or "text".');
  return decision ? { decision } : { text: text! };
}

export function routesFor({ turns, sessions, files }: Pick<Services, 'turns' | 'sessions' | 'files'>): Handlers['routes'] {
  /** A good body costs no extra query. With a bad one, a session that is not the caller's is still the first complaint. */
  const bodyAfter = <T>(request: RouteRequest, check: () => Promise<unknown>): Promise<T> =>
    request.body<T>().catch(async (error: unknown) => {
      await check();
      throw error;
    });

  return {
    async send(request) {
      const { caller, params } = request;
      const sessionId = params.id!;
      const {
        text = '',
        files: ids,
        ...body
      } = await bodyAfter<{ text?: string; files?: string[] }>(request, () => sessions.checkFree(caller, sessionId));
      const start = (blocks?: FileBlock[]): Promise<TurnHandle> =>
        turns.start({
          ...body,
          text,
          files: blocks,
          caller,
          sessionId,
          channel: 'web',
          idempotencyKey: idempotencyKeyOf(request),
        });
      if (!ids?.length) return follow(request, await start());
      await sessions.checkFree(caller, sessionId);
      return follow(request, await files.attach(caller, sessionId, ids, start));
    },

    async answer(request) {
      const { caller, params } = request;
      const { id: sessionId } = await sessions.get(caller, params.id!);
      const { requestId, ...answer } = await request.body<{ requestId: string }>();
      return follow(
        request,
        await turns.answer({ caller, sessionId, requestId, answer: answerIn(answer), idempotencyKey: idempotencyKeyOf(request) }),
      );
    },

    async answerRequest(request) {
      const { caller, params } = request;
      const sessionId = await sessions.sessionOf(caller, params.id!);
      const { requestId = params.id!, ...answer } = await request.body<{ requestId?: string }>();
      if (requestId !== params.id)
        throw new Problem(400, 'invalid_body', '/requestId is not the request in the path. Leave it out.');
      return follow(
        request,
        await turns.answer({ caller, sessionId, requestId, answer: answerIn(answer), idempotencyKey: idempotencyKeyOf(request) }),
      );
    },

    async events({ caller, params, raw, response }) {
      const after = raw.headers['last-event-id'] as string | undefined;
      const turn = await turns.subscribe(caller, params.id!, after);
      if (turn) streamTurn(response, turn, after);
    },

    async requests({ caller, page }) {
      const { items, nextCursor } = await sessions.requests(caller, page);
      return { items: items.map(itemOf), nextCursor };
    },

    async session({ caller, params }) {
      const { request, ...session } = await sessions.get(caller, params.id!);
      return { ...session, request: request && itemOf(request) };
    },

    cancel: async ({ caller, params }) => ({ cancelled: await turns.cancel(caller, params.id!) }),
    sessions: ({ caller, page }) => sessions.list(caller, page),
    async messages(request) {
      await sessions.get(request.caller, request.params.id!);
      return sessions.messages(request.caller, request.params.id!, request.page);
    },
  };
}
