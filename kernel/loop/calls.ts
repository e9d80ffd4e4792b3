import { setMaxListeners } from 'node:events';
import type { Answer, ParkedCall, ToolUse } from '../../sdk/index.ts';
import { downloadsOf, isSuspension, recordResult, type Outcome, type Result } from '../invoke/outcome.ts';
import { invoke } from '../invoke/pipeline.ts';
import type { Tool, Toolbox } from '../invoke/toolbox.ts';
import type { Turn } from './turn.ts';

export const announceCall = (turn: Turn, { id, name, input }: ToolUse): void =>
  turn.events.emit({ type: 'tool_use', id, name, input });

export function announceResult(turn: Turn, toolUseId: string, result: Result): void {
  const { output, failure, files, displays = [] } = result;
  turn.events.emit({
    type: 'tool_result',
    toolUseId,
    output,
    isError: failure !== undefined,
    ...(files && { files: downloadsOf(result) }),
    ...('private' in result && { private: result.private }),
  });
  for (const display of displays) turn.events.emit({ type: 'display', toolUseId, ...display });
}

/** Runs the tool calls of one reply: reads and `concurrent` tools side by side, all others alone and in order. */
export class Calls {
  readonly #turn: Turn;
  readonly #toolbox: Toolbox;
  readonly #early = new Map<ToolUse, Promise<Outcome>>();
  #batch: AbortController | undefined;
  #mayStartEarly = true;

  constructor(turn: Turn, toolbox: Toolbox) {
    this.#turn = turn;
    this.#toolbox = toolbox;
  }

  /** Starts a read while the model still streams, unless another kind of call stands before it. */
  startEarly(use: ToolUse): boolean {
    this.#mayStartEarly &&=
      !use.flaw && this.#toolOf(use)?.effect === 'read' && this.#early.size < this.#turn.core.limits.parallelCalls;
    if (!this.#mayStartEarly) return false;
    announceCall(this.#turn, use);
    this.#early.set(use, this.#start({ use }));
    return true;
  }

  /** Stops the calls that run now. */
  cancelBatch(why: string): void {
    this.#batch?.abort(new Error(why));
  }

  /** Returns the calls that must wait for an answer: one that asked, and those after it. `answer` is for the first call. */
  async run(calls: readonly ParkedCall[], answer?: Answer): Promise<ParkedCall[]> {
    const { ledger, signal } = this.#turn;
    try {
      for (let next = 0; next < calls.length;) {
        // An answered call runs alone, so that a duplicate of it is known for one.
        const batch = answer && next === 0 ? calls.slice(0, 1) : this.#batchFrom(calls, next);
        const outcomes = batch.map(
          (call) => this.#early.get(call.use) ?? this.#start(call, call === calls[0] ? answer : undefined),
        );
        const parked: ParkedCall[] = [];
        for (const [index, { use }] of batch.entries()) {
          const outcome = await outcomes[index]!;
          if (isSuspension(outcome)) parked.push({ use, suspension: outcome });
          else if (this.#isRead(use)) recordResult(ledger, use, outcome);
        }
        next += batch.length;
        this.#endBatch();
        signal.throwIfAborted();
        if (parked.length > 0) return [...parked, ...calls.slice(next)];
      }
      return [];
    } finally {
      this.#endBatch();
    }
  }

  #toolOf({ name }: ToolUse): Tool | undefined {
    return this.#toolbox.byName.get(name);
  }

  /** A call with flawed arguments never runs, so it changes no more than a read does. */
  #isRead(use: ToolUse): boolean {
    return use.flaw !== undefined || this.#toolOf(use)?.effect === 'read';
  }

  #batchFrom(calls: readonly ParkedCall[], first: number): ParkedCall[] {
    const isParallel = ({ use }: ParkedCall): boolean => this.#isRead(use) || this.#toolOf(use)?.concurrent === true;
    const candidates = calls.slice(first, first + this.#turn.core.limits.parallelCalls);
    const alone = candidates.findIndex((call) => !isParallel(call));
    return alone < 0 ? candidates : candidates.slice(0, Math.max(1, alone));
  }

  async #start({ use, suspension }: ParkedCall, answer?: Answer): Promise<Outcome> {
    // It asked beside another call, and has waited for its turn to be put to the member.
    if (suspension?.by === 'tool' && !answer) return suspension;
    const turn = this.#turn;
    const batch = (this.#batch ??= this.#beginBatch());
    const outcome = await invoke({
      turn,
      use,
      signal: batch.signal,
      depth: 0,
      resumed: suspension && answer && { suspension, answer },
    });
    if (isSuspension(outcome)) return outcome;
    if (outcome.failure && this.#toolOf(use)?.cancelsBatch)
      batch.abort(new Error(`It was cancelled because ${use.name} failed beside it.`));
    // A read's result waits for its place in the transcript. Any other is stored before anyone hears of it.
    if (!this.#isRead(use)) {
      recordResult(turn.ledger, use, outcome);
      await turn.commit();
    }
    announceResult(turn, use.id, outcome);
    return outcome;
  }

  readonly #abortBatch = (): void => this.#batch?.abort(this.#turn.signal.reason);

  #beginBatch(): AbortController {
    const batch = new AbortController();
    const { signal } = this.#turn;
    setMaxListeners(0, batch.signal);
    if (signal.aborted) batch.abort(signal.reason);
    else signal.addEventListener('abort', this.#abortBatch);
    return batch;
  }

  #endBatch(): void {
    this.#turn.signal.removeEventListener('abort', this.#abortBatch);
    this.#batch = undefined;
  }
}
