import { canonical } from '../../sdk/index.ts';
import { isWrite } from './admit.ts';
import { failed, isSuspension, type Outcome, type Result } from './outcome.ts';
import type { Call } from './pipeline.ts';

export interface LastWrite {
  readonly key: string;
  readonly outcome: Promise<Outcome>;
}

const NOTE = 'This call is a duplicate of the write just before it, so it was not run again.';

/** A write that a tool makes inside its own call is part of that call. */
const isCounted = ({ tool, depth }: Call): boolean => depth === 0 && isWrite(tool);

const keyOf = ({ tool, input }: Call): string => `${tool.name} ${canonical(input)}`;

async function repeat(earlier: Promise<Outcome>): Promise<Result> {
  const first = await earlier;
  if (!isSuspension(first) && first.failure) {
    return { ...failed({ ...first.failure, message: `${NOTE} That write ended so: ${first.failure.message}` }), duplicate: true };
  }
  const output = { duplicate: true, note: NOTE, result: isSuspension(first) ? undefined : first.output };
  return { output, text: JSON.stringify(output), duplicate: true };
}

/** The result for a write that repeats the turn's last one. */
export function duplicateOf(call: Call): Promise<Result> | undefined {
  const { lastWrite } = call.turn;
  return lastWrite && isCounted(call) && !call.tool.repeatable && lastWrite.key === keyOf(call)
    ? repeat(lastWrite.outcome)
    : undefined;
}

export function remember(call: Call, outcome: Promise<Outcome>): Promise<Outcome> {
  if (isCounted(call)) call.turn.lastWrite = { key: keyOf(call), outcome };
  return outcome;
}
