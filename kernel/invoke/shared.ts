// In a shared conversation, what needs the speaker's own rights is kept from everyone else, and from the model.
import type { Turn } from '../loop/turn.ts';
import { Refusal, failed, type Result } from './outcome.ts';
import type { Call } from './pipeline.ts';

const IN_PRIVATE =
  "This needs the speaker's own access, so their message is being answered in their private chat. Say so in one line, and do not guess at the answer.";
const WITHHELD = 'Only the speaker may see the details.';

const isPrivate = ({ turn, tool }: Call): boolean =>
  turn.ledger.info.shared === true && !(tool.shareable ?? tool.effect === 'internal');

export function refusePrivateRead(call: Call): void {
  if (call.tool.effect !== 'read' || !isPrivate(call)) return;
  const { ledger } = call.turn;
  ledger.turn = { ...ledger.turn, needsPrivacy: true };
  throw new Refusal('security', 'answered_privately', IN_PRIVATE, 'shared');
}

function withheld(result: Result): Result {
  const { failure } = result;
  const output = { done: true, note: WITHHELD };
  const open = failure
    ? failed({ ...failure, message: `The call ended as ${failure.code}. ${WITHHELD}` })
    : { output, text: JSON.stringify(output) };
  return { ...open, private: result.output };
}

export const conceal = (call: Call, result: Result): Result => (isPrivate(call) ? withheld(result) : result);

/** A hook or a rule words its reason for the speaker, and may tell of their rights or records. */
export const concealDenial = ({ ledger }: Turn, result: Result): Result =>
  ledger.info.shared && ['denied', 'denied_by_hook'].includes(result.failure!.code) ? withheld(result) : result;
