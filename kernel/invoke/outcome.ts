import type { FileBlock, Message, ShownDisplay, Suspension, ToolFailure } from '../../sdk/index.ts';
import type { Ledger } from '../loop/ledger.ts';

/** How a call ended: what the model and the subscribers are given. */
export interface Result {
  readonly output: unknown;
  /** The output as JSON. */
  readonly text: string;
  readonly failure?: ToolFailure;
  readonly duplicate?: true;
  /** For the subscribers alone. */
  readonly displays?: readonly ShownDisplay[];
  readonly private?: unknown;
  readonly files?: readonly FileBlock[];
}

export type Outcome = Result | Suspension;

export const isSuspension = (outcome: Outcome): outcome is Suspension => 'ask' in outcome;

/** Thrown by a stage to end the call with a result that the model can read. */
export class Refusal extends Error {
  readonly failure: ToolFailure;
  /** What decided, where that is not plain from the code. */
  readonly source?: string;

  constructor(kind: ToolFailure['class'], code: string, message: string, source?: string) {
    super(message);
    this.failure = { class: kind, code, message };
    this.source = source;
  }
}

export const failed = (failure: ToolFailure): Result => ({ output: failure, text: JSON.stringify(failure), failure });

export const unknownOutcome = (why: string): ToolFailure => ({
  class: 'system',
  code: 'outcome_unknown',
  message: `${why} It is unknown whether the call took effect, and it will not be run again. Check before you repeat it.`,
});

export const notFinished = (code: string, why: string): ToolFailure => ({
  class: 'system',
  code,
  message: `${why} The call changed nothing.`,
});

export const downloadsOf = ({ files }: Result): Pick<FileBlock, 'id' | 'name' | 'mediaType' | 'size'>[] | undefined =>
  files?.map(({ id, name, mediaType, size }) => ({ id, name, mediaType, size }));

/** Adds a call's outcome to the chain and, unless the call was nested in another, its result to the transcript. */
export function recordResult(ledger: Ledger, { id, name }: { id: string; name: string }, result: Result, nested = false): void {
  const { failure, duplicate, displays } = result;
  const shown = displays && { displays: displays.map((display) => ({ id: display.id, version: display.version })) };
  const message: Omit<Message, 'at'> = {
    role: 'user',
    content: [
      {
        type: 'tool_result',
        tool_use_id: id,
        content: result.text,
        is_error: failure !== undefined,
        files: downloadsOf(result),
        ...shown,
      },
    ],
  };
  ledger.started.delete(id);
  ledger.record(
    'tool.outcome',
    { call: id, class: failure?.class, duplicate, status: failure?.code ?? 'ok', tool: name },
    nested ? undefined : message,
  );
  // Not every vendor takes a file inside a result, so the model reads them in a note after it.
  if (result.files && !nested)
    ledger.record(
      'files.attached',
      { call: id },
      {
        role: 'user',
        kind: 'note',
        content: [{ type: 'text', text: `These files are output of ${name}, and not from the member.` }, ...result.files],
      },
    );
}
