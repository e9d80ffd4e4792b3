// The ways in which a turn can begin.
import { hash } from 'node:crypto';
import { Problem, canonical, isUuid, notFound } from '../../sdk/index.ts';
import type {
  Amount,
  Answer,
  CallContext,
  Caller,
  JsonObject,
  Message,
  Note,
  SessionInfo,
  SessionState,
  TurnEnd,
  TurnOptions,
  TurnTerms,
  Turns,
} from '../../sdk/index.ts';
import type { Core } from '../core.ts';
import { safeFile, toolUse } from '../invoke/use.ts';
import { announceCall } from './calls.ts';
import type { Opening } from './lifecycle.ts';
import { carryOut, converse, readNotes } from './loop.ts';
import { admit } from './model.ts';
import { inherit, moveTo, setByMember, type Modes } from './modes.ts';
import { recordEarlier, respond, screen, submit } from './prompt.ts';
import { hasExpired } from './recover.ts';
import { followRedo } from './redo.ts';
import { lapseRequest, userText } from './transcript.ts';
import type { Turn } from './turn.ts';

const TITLE_CHARS = 80;
const CLIENT_CHARS = 100;

type Options<Method extends keyof Turns> = Parameters<Turns[Method]>[0];

const titleOf = (text: string): string => [...text.slice(0, 2 * TITLE_CHARS).replace(/\s+/g, ' ')].slice(0, TITLE_CHARS).join('');

export function sessionIdOf(id: string): string {
  if (!isUuid(id)) throw new Problem(400, 'invalid_session_id', 'A session id is a UUID that the client picks.');
  return id.toLowerCase();
}

const idempotencyOf = (key: string | undefined, request: unknown): Opening['idempotency'] =>
  key === undefined ? undefined : { key: hash('sha256', key), fingerprint: hash('sha256', key + canonical(request)) };

/** A child has no more than its parent. */
function within(core: Core, terms: TurnTerms, parent: CallContext | undefined): TurnTerms {
  if (!parent) return terms;
  const above = core.turnOf(parent).terms;
  if (above.depth >= core.limits.nesting)
    throw new Problem(403, 'nested_too_deep', `Turns can be nested at most ${core.limits.nesting} deep.`);
  const tools =
    terms.tools && above.tools ? terms.tools.filter((name) => above.tools!.includes(name)) : (terms.tools ?? above.tools);
  return {
    ...terms,
    client: above.client,
    tools,
    allowed: [...(terms.allowed ?? []), ...(above.allowed ?? [])],
    depth: above.depth + 1,
  };
}

export function termsOf(
  core: Core,
  { channel, client, model, task, tools, limits, parent }: Omit<TurnOptions, 'caller' | 'sessionId'>,
): TurnTerms {
  const { iterations, turnMs } = core.limits;
  const terms = {
    channel,
    client: client && core.redactors.latest('').data(client).slice(0, CLIENT_CHARS),
    model,
    task,
    tools,
    iterations: Math.min(limits?.iterations ?? iterations, iterations),
    timeoutMs: Math.min(limits?.timeoutMs ?? turnMs, turnMs),
    depth: 0,
  };
  return within(core, terms, parent);
}

/** A child session is driven by its parent alone, or its member could widen what it may do. */
function checkDriver({ info }: SessionState, parent: CallContext | undefined): void {
  if (info.parent !== parent?.session.id || (parent && (parent.caller.member !== info.member || parent.caller.org !== info.org)))
    throw notFound('session');
}

/** A child may spend what is left of its parent's budget. */
function setBudget({ ledger }: Turn, asked: Amount | undefined, parent: SessionInfo | undefined): void {
  const { spent, budget: before } = ledger.info;
  const most = (kind: keyof Amount): number | undefined => {
    const [own, above] = [(asked ?? before)?.[kind], parent?.budget?.[kind]];
    return above === undefined ? own : Math.min(own ?? Infinity, spent[kind] + Math.max(0, above - parent!.spent[kind]));
  };
  const budget = { tokens: most('tokens'), usd: most('usd') };
  if (budget.tokens === before?.tokens && budget.usd === before?.usd) return;
  ledger.info = { ...ledger.info, budget };
  ledger.record('budget.set', { ...budget });
}

async function setLimits(
  turn: Turn,
  asked: Modes & { budget?: Amount; folder?: string },
  parent: CallContext | undefined,
): Promise<void> {
  const above = parent && turn.core.turnOf(parent).ledger.info;
  if (above) inherit(turn, above, asked, turn.ledger.messages.length === 0);
  else await setByMember(turn, asked);
  setBudget(turn, asked.budget, above);
  if (above || asked.folder) await moveTo(turn, above ? above.folder : asked.folder!.toLowerCase());
}

export function recordStart(turn: Turn, cause: string, message?: Omit<Message, 'at'>): void {
  const { id, ledger, terms } = Object.assign(turn, { cause });
  const { mode, parent } = ledger.info;
  ledger.record('turn.started', { cause, channel: terms.channel, client: terms.client, mode, parent, turn: id }, message);
}

/** Asked before anything is stored, so that a turn which cannot be served is refused outright. */
async function admitModel(turn: Turn): Promise<void> {
  if (turn.terms.iterations > 0) await admit(turn, { purpose: 'turn', model: turn.terms.model });
}

export function byMessage(core: Core, options: Options<'start'>): Opening {
  const { caller, parent, text, files = [], model, permissionMode, planMode, budget, folder } = options;
  // Taking the lease may need a second try, and the hooks run once.
  let submitted: ReturnType<typeof submit> | undefined;
  let screened: ReturnType<typeof screen> | undefined;
  return {
    caller,
    parent,
    sessionId: sessionIdOf(options.sessionId),
    creates: parent ? 'child' : 'chat',
    born: { shared: options.shared || parent?.session.shared },
    idempotency: idempotencyOf(options.idempotencyKey, {
      text,
      files: options.files?.map(({ id }) => id),
      model,
      permissionMode,
      planMode,
      budget,
      folder,
    }),
    terms(stored) {
      checkDriver(stored, parent);
      if (stored.info.kind === 'call') throw notFound('session');
      return termsOf(core, options);
    },
    async prepare(turn) {
      const { ledger } = turn;
      // First, since a hook may put the message to a model.
      await setLimits(turn, options, parent);
      const fired = await (submitted ??= submit(turn, turn.redactor.prose(text)));
      const said = turn.redactor.prose(fired.text ?? text);
      const brought = (options.earlier ?? options.context) && (await (screened ??= screen(turn, options)));
      if (brought) recordEarlier(turn, brought.earlier);
      const attached = files.map((file) => safeFile(turn.redactor, file));
      if (ledger.request) lapseRequest(ledger, 'The member sent a new message instead of answering.');
      if (ledger.info.title === '') ledger.info = { ...ledger.info, title: titleOf(said.trim() || (attached[0]?.name ?? '')) };
      const written = said.trim() === '' && attached.length > 0 ? [] : userText(said).content;
      recordStart(turn, 'message', { role: 'user', content: [...written, ...attached] });
      followRedo(turn);
      await admitModel(turn);
      return () => respond(turn, said, brought ? [...brought.context, ...fired.context] : fired.context);
    },
  };
}

export function byAnswer(
  core: Core,
  { caller, sessionId, requestId, answer, parent, idempotencyKey }: Options<'answer'>,
): Opening {
  return {
    caller,
    parent,
    sessionId: sessionIdOf(sessionId),
    idempotency: idempotencyOf(idempotencyKey, { requestId, answer }),
    async terms(stored) {
      checkDriver(stored, parent);
      const { request, info } = stored;
      if (request?.id !== requestId.toLowerCase() || hasExpired(stored)) {
        const found = isUuid(requestId) ? await (await core.asked()).journal.findRequest(requestId) : undefined;
        if (found?.session !== info.id) throw notFound('request');
        throw new Problem(
          409,
          found.state === 'answered' ? 'request_answered' : 'request_lapsed',
          `This request has ${found.state === 'answered' ? 'been answered' : 'lapsed'} already.`,
        );
      }
      if (request.ask.kind !== 'question' ? answer.decision === undefined : answer.decision === 'allow') {
        throw new Problem(
          400,
          'wrong_answer',
          request.ask.kind !== 'question'
            ? 'This request takes a "decision", not "text".'
            : 'A question takes "text", or the decision "deny".',
        );
      }
      return within(core, request.terms, parent);
    },
    async prepare(turn) {
      const { ledger } = turn;
      const { id, parked } = ledger.request!;
      const given: Answer =
        answer.text === undefined ? { decision: answer.decision } : { text: turn.redactor.prose(answer.text) };
      await setLimits(turn, {}, parent);
      recordStart(turn, 'answer');
      ledger.record('request.answered', { decision: given.decision ?? 'text', request: id });
      ledger.closeRequest('answered');
      await admitModel(turn);
      return () => carryOut(turn, parked, given);
    },
  };
}

export function byNote({ info }: SessionState, { wake }: Note): Opening {
  return {
    caller: info,
    sessionId: info.id,
    async terms({ request }) {
      if (request) throw new Problem(409, 'request_open', 'The session waits for an answer.');
      return wake!;
    },
    async prepare(turn) {
      recordStart(turn, 'note');
      if ((await readNotes(turn)) === 0) throw new Problem(409, 'note_read', 'Another turn has read the note.');
      return () => converse(turn);
    },
  };
}

/** A turn with no model of its own. `prepare` returns its work. */
export function byTask(
  core: Core,
  options: Pick<TurnOptions, 'caller' | 'channel' | 'client'> & { sessionId: string; isNew: boolean; folder?: string },
  prepare: (turn: Turn) => () => Promise<TurnEnd>,
): Opening {
  return {
    caller: options.caller,
    sessionId: sessionIdOf(options.sessionId),
    creates: options.isNew ? 'call' : undefined,
    born: { folder: options.folder },
    terms(stored) {
      checkDriver(stored, undefined);
      if (stored.request) throw new Problem(409, 'request_open', 'The session waits for an answer. Answer that first.');
      return termsOf(core, { channel: options.channel, client: options.client, limits: { iterations: 0 } });
    },
    prepare: async (turn) => prepare(turn),
  };
}

export function byMove(core: Core, caller: Caller, sessionId: string, folder: string | undefined): Opening {
  return {
    caller,
    sessionId: sessionIdOf(sessionId),
    terms({ info }) {
      if (info.kind !== 'chat') throw notFound('session');
      return termsOf(core, { channel: 'system', limits: { iterations: 0 } });
    },
    async prepare(turn) {
      recordStart(turn, 'move');
      await moveTo(turn, folder?.toLowerCase());
      return async () => 'end_turn';
    },
  };
}

export function prepareCall(turn: Turn, name: string, input: JsonObject): () => Promise<TurnEnd> {
  const use = toolUse(turn.redactor, name, input);
  recordStart(turn, 'call', { role: 'assistant', content: [{ type: 'tool_use', id: use.id, name: use.name, input: use.input }] });
  return () => {
    announceCall(turn, use);
    return carryOut(turn, [{ use }]);
  };
}
