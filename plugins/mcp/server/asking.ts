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
} from '@modelcontextprotocol/server';
import { isProblem, type Answer, type JsonObject, type OpenRequest } from 'ffai-agent/sdk';
import { answerIn, elicitationOf } from './elicitation.ts';
import type { Line } from './line.ts';
import { progressOn } from './progress.ts';
import type { Relay } from './relay.ts';
import { digestOfCall } from './repeats.ts';
import type { waitingForSlots } from './slots.ts';
import { standingOf, type Standing } from './standing.ts';
import type { ServerUsed } from './used.ts';

/** A retry is answered within the minute that clients usually wait. */
const WAIT_MS = { forReply: 600_000, inRetry: 50_000 };
const STATE_SECONDS = 7 * 86_400;
const KEY = 'member';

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
  async ask(line: Line, first: Asked, name: string, input: JsonObject): Promise<Standing | InputRequiredResult> {
    const { visitor, signal } = line;
    let standing = first;
    while (standing.state === 'waiting' && !standing.isPutOff && !signal.aborted) {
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
      standing = await this.#elicit(line, request, params);
    }
    return standing;
  }

  /** A retry that names its request. It answers that request if it is still open, and makes no call of its own. */
  async resume(line: Line, name: string, input: JsonObject): Promise<Asked> {
    const named = await this.#states.verify(line.requestState!, undefined as never).catch(() => undefined);
    if (named?.member !== line.visitor.caller.member || named.call !== digestOfCall(name, input))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'This requestState has expired, or was not given for this call.');
    const standing = await this.#standing(line, named.request);
    if (standing.state !== 'waiting' || standing.request.id !== named.request) return standing;
    const answer = answerIn(line.inputResponses?.[KEY], standing.request);
    return answer ? this.#heed(line, standing.request, answer) : standing;
  }

  /** A reply that is lost between replicas leaves the request open, and the member gets the link. */
  async #elicit(line: Line, request: OpenRequest, params: ElicitRequestParams): Promise<Asked> {
    const { visitor, signal } = line;
    const [id, waiting] = [randomUUID(), new AbortController()];
    let answer: ReturnType<typeof answerIn>;
    const stopWaiting = (): void => waiting.abort();
    const stopListening = this.#relay.listen(visitor.caller, `reply/${id}`, (reply) => {
      answer = answerIn(reply, request) ?? 'dismissed';
      stopWaiting();
    });
    signal.addEventListener('abort', stopWaiting);
    visitor.response.once('close', stopWaiting);
    try {
      line.send({ id, method: 'elicitation/create', params });
      // The member may answer in their inbox instead.
      const patience = { ms: visitor.response.destroyed ? 0 : WAIT_MS.forReply, signal: waiting.signal, forMember: true };
      const standing = await standingOf(this.#used.sessions, visitor.caller, request.id, patience);
      if (answer) return await this.#heed(line, request, answer);
      line.send({ method: 'notifications/cancelled', params: { requestId: id } });
      return putOff(standing, request);
    } finally {
      stopListening();
      signal.removeEventListener('abort', stopWaiting);
      visitor.response.off('close', stopWaiting);
    }
  }

  async #heed(line: Line, request: OpenRequest, answer: Answer | 'dismissed' | 'opened'): Promise<Asked> {
    if (typeof answer !== 'string') await this.#answer(line, request, answer);
    return putOff(await this.#standing(line, request.id, answer === 'opened'), request);
  }

  async #answer(line: Line, { id, sessionId }: OpenRequest, answer: Answer): Promise<void> {
    const [{ turns }, { caller }, { signal }] = [this.#used, line.visitor, line];
    const turn = await this.#withSlot(caller, signal, () => turns.answer({ caller, sessionId, requestId: id, answer })).catch(
      (error: unknown) => {
        // Another answer came first, and it stands.
        if (!isProblem(error) || error.status !== 409) throw error;
      },
    );
    if (!turn) return;
    const cancel = (): void => void turns.cancel(caller, sessionId).catch(() => undefined);
    turn.subscribe((event) => event.type === 'tool_progress' && progressOn(line)?.(event.message, event.fraction));
    signal.addEventListener('abort', cancel);
    await turn.done;
    signal.removeEventListener('abort', cancel);
  }

  #standing({ visitor, signal }: Line, requestId: string, forMember = false): Promise<Standing> {
    return standingOf(this.#used.sessions, visitor.caller, requestId, { ms: WAIT_MS.inRetry, signal, forMember });
  }
}

const putOff = (standing: Standing, { id }: OpenRequest): Asked => ({
  ...standing,
  isPutOff: standing.state === 'waiting' && standing.request.id === id,
});
