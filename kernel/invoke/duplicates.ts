import { hash } from 'node:crypto';
import { canonical, type EarlierWrite, type JsonObject, type ToolFailure } from '../../sdk/index.ts';
import { isWrite } from './admit.ts';
import { failed, isSuspension, unknownOutcome, type Outcome, type Result } from './outcome.ts';
import type { Call } from './pipeline.ts';

export interface LastWrite {
  readonly key: string;
  readonly outcome: Promise<Outcome>;
}

const OF_LAST = 'This call is a duplicate of the write just before it, so it was not run again.';
const OF_EARLIER = 'This write was made before the member went back in the conversation, so it was not run again.';

/** A write that a tool makes inside its own call is part of that call. */
const isCounted = ({ tool, depth }: Call): boolean => depth === 0 && isWrite(tool);

const keyOf = (tool: string, input: JsonObject): string => `${tool} ${canonical(input)}`;

export const digestOfCall = (tool: string, input: JsonObject): string => hash('sha256', keyOf(tool, input), 'base64url');

async function repeat(earlier: Outcome | Promise<Outcome>, note: string): Promise<Result> {
  const first = await earlier;
  if (!isSuspension(first) && first.failure) {
    return { ...failed({ ...first.failure, message: `${note} That write ended so: ${first.failure.message}` }), duplicate: true };
  }
  const output = { duplicate: true, note, result: isSuspension(first) ? undefined : first.output };
  return { output, text: JSON.stringify(output), duplicate: true };
}

function outcomeOf({ result }: EarlierWrite): Result {
  if (!result) return failed(unknownOutcome('Its result is not stored.'));
  const output: unknown = JSON.parse(result.text);
  return result.isError ? failed(output as ToolFailure) : { output, text: result.text };
}

function madeEarlier({ turn, tool, use, input }: Call): EarlierWrite | undefined {
  if (!turn.ledger.info.redo || !isWrite(tool)) return undefined;
  const own = [use.input, input].map((form) => digestOfCall(tool.name, form));
  return turn.earlierWrites!.findLast(({ digests }) => digests.some((digest) => own.includes(digest)));
}

/** The result for a write that repeats the turn's last one, or one that a branch has left behind. */
export function duplicateOf(call: Call): Promise<Result> | undefined {
  const { turn, tool, input } = call;
  const earlier = madeEarlier(call);
  if (earlier) return repeat(outcomeOf(earlier), OF_EARLIER);
  return turn.lastWrite && isCounted(call) && !tool.repeatable && turn.lastWrite.key === keyOf(tool.name, input)
    ? repeat(turn.lastWrite.outcome, OF_LAST)
    : undefined;
}

export function remember(call: Call, outcome: Promise<Outcome>): Promise<Outcome> {
  if (isCounted(call)) call.turn.lastWrite = { key: keyOf(call.tool.name, call.input), outcome };
  return outcome;
}
