// Putting a stored request to the member through their client. An answer comes only from the protocol, never from a tool's arguments.
import { randomUUID } from 'node:crypto';
import {
  ProtocolError,
  ProtocolErrorCode,
  createRequestStateCodec,
  inputRequired,
  type ElicitRequestParams,
  type InputRequiredResult,
  type RequestStateCodec,
  type ServerContext,
  type Transport,
} from '@modelcontextprotocol/server';
import { isProblem, type Answer, type JsonObject, type OpenRequest } from 'ffai-agent/sdk';
import { answerIn, elicitationOf } from './elicitation.ts';
import type { Progress } from './progress.ts';
import type { Relay } from './relay.ts';
import { digestOfCall } from './repeats.ts';
import type { waitingForSlots } from './slots.ts';
import { standingOf, type Standing } from './standing.ts';
import type { ServerUsed } from './used.ts';
import type { Visitor } from './visitor.ts';

/** A retry is answered within the minute that clients usually wait. */
const WAIT_MS = { forReply: 600_000, inRetry: 50_000 };
const STATE_SECONDS = 7 * 86_400;
const KEY = 'member';

export interface Incoming {
  readonly visitor: Visitor;
  readonly context: ServerContext['mcpReq'];
  readonly transport: Transport;
  readonly progress?: Progress;
}

/** `isPutOff`: the member has seen the request here and left it open, so they get the link and no second dialog. */
type Asked = Standing & { isPutOff?: boolean };

export class Asking {
  readonly #used: ServerUsed;
  readonly #relay: Relay;
  readonly #withSlot: ReturnType<typeof waitingForSlots>;
  readonly #states: RequestStateCodec<{ member: string; call: string; request: string }>;

  constructor(used: ServerUsed, relay: Relay, withSlot: ReturnType<typeof waitingForSlots>) {
    this.#used = used;
    this.#relay = relay;
    this.#withSlot = withSlot;
    // While the root key is rotated, every replica has the previous one.
    const key = used.keys.derive('request-state', used.keys.previousId);
    this.#states = createRequestStateCodec({ key, ttlSeconds: STATE_SECONDS });
  }

  get inbox(): string {
    return `${this.#used.http.url}/#/inbox`;
  }

  /** Since 2026-07-28 the client is told to retry with the reply. An older one is asked in mid-call. */
  async ask(incoming: Incoming, first: Asked, name: string, input: JsonObject): Promise<Standing | InputRequiredResult> {
    const { visitor, context } = incoming;
    let standing = first;
    while (standing.state === 'waiting' && !standing.isPutOff && !context.signal.aborted) {
      const { request } = standing;
      const params = elicitationOf(request, visitor, this.#used.settings.plugin, this.inbox);
      if (!params) break;
      if (visitor.isModern)
        return inputRequired({
          inputRequests: { [KEY]: { method: 'elicitation/create', params } },
          requestState: await this.#states.mint({
            member: visitor.caller.member,
            call: digestOfCall(name, input),
            request: request.id,
          }),
        });
      standing = await this.#elicit(incoming, request, params);
    }
    return standing;
  }

  /** A retry that names its request. It answers that request if it is still open, and makes no call of its own. */
  async resume(incoming: Incoming, state: string, name: string, input: JsonObject): Promise<Asked> {
    const named = await this.#states.verify(state, undefined as never).catch(() => undefined);
    if (named?.member !== incoming.visitor.caller.member || named.call !== digestOfCall(name, input))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'This requestState has expired, or was not given for this call.');
    const standing = await this.#standing(incoming, named.request);
    if (standing.state !== 'waiting' || standing.request.id !== named.request) return standing;
    const answer = answerIn(incoming.context.inputResponses?.[KEY], standing.request);
    return answer ? this.#heed(incoming, standing.request, answer) : standing;
  }

  /** A reply that is lost between replicas leaves the request open, and the member gets the link. */
  async #elicit(incoming: Incoming, request: OpenRequest, params: ElicitRequestParams): Promise<Asked> {
    const { visitor, context, transport } = incoming;
    const [id, waiting, related] = [randomUUID(), new AbortController(), { relatedRequestId: context.id }];
    let answer: ReturnType<typeof answerIn>;
    const stopWaiting = (): void => waiting.abort();
    const stopListening = this.#relay.listen(visitor.caller, `reply/${id}`, (reply) => {
      answer = answerIn(reply, request) ?? 'dismissed';
      stopWaiting();
    });
    context.signal.addEventListener('abort', stopWaiting);
    visitor.response.once('close', stopWaiting);
    try {
      await transport.send({ jsonrpc: '2.0', id, method: 'elicitation/create', params }, related);
      // The member may answer in their inbox instead.
      const patience = { ms: visitor.response.destroyed ? 0 : WAIT_MS.forReply, signal: waiting.signal, forMember: true };
      const standing = await standingOf(this.#used.sessions, visitor.caller, request.id, patience);
      if (answer) return await this.#heed(incoming, request, answer);
      await transport.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } }, related);
      return putOff(standing, request);
    } finally {
      stopListening();
      context.signal.removeEventListener('abort', stopWaiting);
      visitor.response.off('close', stopWaiting);
    }
  }

  async #heed(incoming: Incoming, request: OpenRequest, answer: Answer | 'dismissed' | 'opened'): Promise<Asked> {
    if (typeof answer !== 'string') await this.#answer(incoming, request, answer);
    return putOff(await this.#standing(incoming, request.id, answer === 'opened'), request);
  }

  async #answer(
    { visitor: { caller }, context: { signal }, progress }: Incoming,
    { id, sessionId }: OpenRequest,
    answer: Answer,
  ): Promise<void> {
    const { turns } = this.#used;
    const turn = await this.#withSlot(caller, signal, () => turns.answer({ caller, sessionId, requestId: id, answer })).catch(
      (error: unknown) => {
        // Another answer came first, and it stands.
        if (!isProblem(error) || error.status !== 409) throw error;
      },
    );
    if (!turn) return;
    const cancel = (): void => void turns.cancel(caller, sessionId).catch(() => undefined);
    turn.subscribe((event) => event.type === 'tool_progress' && progress?.(event.message, event.fraction));
    signal.addEventListener('abort', cancel);
    await turn.done;
    signal.removeEventListener('abort', cancel);
  }

  #standing({ visitor, context: { signal } }: Incoming, requestId: string, forMember = false): Promise<Standing> {
    return standingOf(this.#used.sessions, visitor.caller, requestId, { ms: WAIT_MS.inRetry, signal, forMember });
  }
}

const putOff = (standing: Standing, { id }: OpenRequest): Asked => ({
  ...standing,
  isPutOff: standing.state === 'waiting' && standing.request.id === id,
});
