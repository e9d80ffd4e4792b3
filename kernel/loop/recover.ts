// Putting right a session that no turn is looking after. Any replica may try: the commit lets one through.
import { randomUUID } from 'node:crypto';
import type { Actor, AskedServices, SessionState, TurnRecord } from '../../sdk/index.ts';
import type { Core } from '../core.ts';
import { Ledger } from './ledger.ts';
import { closeOpenCalls, lapseRequest } from './transcript.ts';
import { NO_USAGE } from './turn.ts';

async function close(
  ledger: Ledger,
  subtype: 'interrupted' | 'end_turn',
  error?: { code: string; message: string },
): Promise<void> {
  const { id, usage, costUsd } = ledger.turn;
  const result = { type: 'result', turnId: id, subtype, usage, costUsd, error } as const;
  await ledger.commit({ acquire: {}, end: { result, to: ledger.messages.length } });
}

export function closeDeadTurn(core: Core, { journal }: AskedServices, stored: SessionState): Promise<void> {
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
  return close(ledger, 'interrupted', { code: 'interrupted', message: `${message} Send a message to go on.` });
}

export const hasExpired = ({ request }: SessionState): boolean =>
  request !== undefined && Date.parse(request.expiresAt) <= Date.now();

function upkeep(core: Core, { journal }: AskedServices, stored: SessionState, actor: Actor): Ledger {
  const turn: TurnRecord = { id: randomUUID(), from: stored.messages.length, usage: NO_USAGE, costUsd: 0, started: [] };
  return new Ledger(core, journal, stored, turn, actor);
}

export function expireRequest(core: Core, asked: AskedServices, stored: SessionState): Promise<void> {
  const ledger = upkeep(core, asked, stored, 'system');
  lapseRequest(ledger, 'The request expired without an answer.');
  return close(ledger, 'end_turn');
}

/** The journal removes the content in the commit that records this. */
export function eraseContent(core: Core, asked: AskedServices, stored: SessionState, actor: Actor): Promise<void> {
  const ledger = upkeep(core, asked, stored, actor);
  ledger.info = { ...ledger.info, title: '', erased: true };
  ledger.record('session.erased', { messages: stored.messages.length });
  return close(ledger, 'end_turn');
}
