// Putting right a session that no turn is looking after. Any replica may try: the commit lets one through.
import { randomUUID } from 'node:crypto';
import type { Actor, AskedServices, ResultEvent, SessionState, TurnRecord } from '../../sdk/index.ts';
import type { Core } from '../core.ts';
import { tellEnding } from './followers.ts';
import { Ledger } from './ledger.ts';
import { closeOpenCalls, lapseRequest, textOf } from './transcript.ts';
import { NO_USAGE } from './turn.ts';

type Result = Omit<ResultEvent, 'text'>;

function resultOf({ turn: { id, usage, costUsd } }: Ledger, subtype: Result['subtype'], error?: Result['error']): Result {
  return { type: 'result', turnId: id, subtype, usage, costUsd, error };
}

const close = async (ledger: Ledger, result = resultOf(ledger, 'end_turn')): Promise<void> =>
  void (await ledger.commit({ acquire: {}, end: { result, to: ledger.messages.length } }));

export async function closeDeadTurn(core: Core, { journal }: AskedServices, stored: SessionState): Promise<void> {
  const { turn } = stored.lease!;
  const ledger = new Ledger(core, journal, stored, turn, 'system');
  const message = 'The server that ran this turn stopped.';
  closeOpenCalls(ledger, 'interrupted', message);
  ledger.record('turn.ended', {
    costUsd: turn.costUsd,
    error: 'interrupted',
    subtype: 'interrupted',
    turn: turn.id,
    usage: turn.usage,
  });
  const result = resultOf(ledger, 'interrupted', { code: 'interrupted', message: `${message} Send a message to go on.` });
  const text = textOf(ledger.messages.slice(turn.from));
  if (turn.follower) await tellEnding(core, ledger, turn, { result: { ...result, text }, needsPrivacy: turn.needsPrivacy });
  return close(ledger, result);
}

/** For whoever followed the turn that asked, this is how it ends. */
export async function lapse(core: Core, ledger: Ledger, why: string): Promise<void> {
  const { id, terms } = ledger.request!;
  lapseRequest(ledger, why);
  const result = {
    ...resultOf(ledger, 'cancelled', { code: 'request_lapsed', message: why }),
    turnId: id,
    requestId: id,
    text: '',
  };
  if (terms.follower) await tellEnding(core, ledger, terms, { result });
}

export const hasExpired = ({ request }: SessionState): boolean =>
  request !== undefined && Date.parse(request.expiresAt) <= Date.now();

function upkeep(core: Core, { journal }: AskedServices, stored: SessionState, actor: Actor): Ledger {
  const turn: TurnRecord = { id: randomUUID(), from: stored.messages.length, usage: NO_USAGE, costUsd: 0, started: [] };
  return new Ledger(core, journal, stored, turn, actor);
}

export async function expireRequest(core: Core, asked: AskedServices, stored: SessionState): Promise<void> {
  const ledger = upkeep(core, asked, stored, 'system');
  await lapse(core, ledger, 'The request expired without an answer.');
  return close(ledger);
}

/** The journal removes the content in the commit that records this. */
export function eraseContent(core: Core, asked: AskedServices, stored: SessionState, actor: Actor): Promise<void> {
  const ledger = upkeep(core, asked, stored, actor);
  ledger.info = { ...ledger.info, title: '', erased: true };
  ledger.record('session.erased', { messages: stored.messages.length });
  return close(ledger);
}
