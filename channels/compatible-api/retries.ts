// A request that may have been made before.
import { Problem, isProblem, type Caller, type Services } from 'ffai-agent/sdk';
import type { Exchange, Exchanges } from './exchanges.ts';

/** Nothing ran, and a later try may be taken. */
const PASSING = ['in_progress', 'turn_running', 'session_busy', 'too_many_turns', 'unavailable'];

export const mayRetry = (error: unknown): boolean => isProblem(error) && PASSING.includes(error.code);

const inProgress = (): Problem => new Problem(409, 'in_progress', 'The same request is still being answered. Try again shortly.');

/** The exchange that an Idempotency-Key began, with its turn. */
export function checkRepeat(earlier: Exchange | undefined, fingerprint: string): Exchange & { turn: string } {
  if (earlier && earlier.fingerprint !== fingerprint)
    throw new Problem(422, 'idempotency_key_reused', 'This Idempotency-Key was used for a different request. Use a new key.');
  if (!earlier?.turn) throw inProgress();
  return { ...earlier, turn: earlier.turn };
}

/**
 * The SDKs also retry after a time-out or a lost connection, and send no key. Nothing tells which of the same requests
 * such a retry repeats, so it runs only if none of them has written or still could.
 */
export async function checkRetry(
  { journal, http }: Pick<Services, 'journal' | 'http'>,
  exchanges: Exchanges,
  caller: Caller,
  fingerprint: string,
): Promise<void> {
  for (const { session, at, hasEnded } of await exchanges.alike(caller, fingerprint)) {
    if ((await journal.writes(session)).some((write) => new Date(write.at) >= new Date(at)))
      throw new Problem(
        409,
        'already_ran',
        `This retry was not run, since the same request has made changes: see ${http.url}/#/s/${session}. With an Idempotency-Key, a retry gets the first reply.`,
      );
    if (!hasEnded) throw inProgress();
  }
}
