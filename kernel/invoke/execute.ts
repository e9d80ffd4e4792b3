import { isProblem, messageOf, type ToolCall } from '../../sdk/index.ts';
import { Timeout, within } from '../deadline.ts';
import { contextFor, toolCallFor } from './context.ts';
import { Refusal, notFinished, unknownOutcome } from './outcome.ts';
import type { Call } from './pipeline.ts';
import { safeFile } from './use.ts';

const MOST_DISPLAYS = 8;
const MOST_FILES = 20;

async function handlerFor({ turn, tool, input }: Call): Promise<(call: ToolCall) => unknown> {
  const name = tool.executor ?? 'service';
  if (name === 'service' && tool.entry) {
    const handler = await tool.entry.load();
    return (call) => handler(input as never, call);
  }
  const executor = turn.core.host.list('executors').find((entry) => entry.name === name && entry.plugin.isOn(turn.rights));
  if (!executor) throw new Error(`No plugin that is switched on has the executor "${name}".`);
  const handler = await executor.load();
  return (call) => handler(tool, input, call);
}

const refusal = ({ class: kind, code, message }: Refusal['failure']): Refusal => new Refusal(kind, code, message);

/** Only the tool itself can say that a call which was cut short changed nothing. */
function explain({ turn, tool, signal }: Call, error: unknown, began: boolean): Refusal {
  if (error instanceof Refusal) return error;
  if (began && isProblem(error) && error.status < 500) return new Refusal('business', error.code, error.message);
  const code = error instanceof Timeout ? 'timeout' : signal.aborted ? 'cancelled' : 'tool_failed';
  if (code === 'tool_failed') turn.core.log.warn({ err: error, turn: turn.id, tool: tool.name }, 'A tool failed.');
  const why =
    code === 'tool_failed'
      ? `The tool failed: ${messageOf(error).replace(/\.?$/, '.')}`
      : messageOf(code === 'timeout' ? error : signal.reason);
  return refusal(
    began && tool.effect !== 'read' ? unknownOutcome(code === 'timeout' ? `${why} It timed out.` : why) : notFinished(code, why),
  );
}

/** Runs the handler until it settles, times out or is cancelled. */
export async function execute(call: Call): Promise<unknown> {
  const { turn, tool, use, signal, resumed } = call;
  const { toolMs, graceMs } = turn.core.limits;
  const timeoutMs = tool.timeoutMs ?? toolMs;
  const own = new AbortController();
  let work: unknown;
  let began = false;
  try {
    const loading = handlerFor(call);
    const handler = await (tool.entry && tool.plugin.active ? loading : within(loading, toolMs, 'Loading the tool', signal));
    const answered = resumed?.suspension.by === 'tool' ? { answer: resumed.answer, state: resumed.suspension.state } : undefined;
    const context = toolCallFor(
      turn,
      Object.assign(contextFor(turn, tool.plugin, call.depth, own.signal), { effect: tool.effect }),
      use.id,
      answered,
      {
        show: (display) => void ((call.shown ??= []).length < MOST_DISPLAYS && call.shown.push(display)),
        attach: (file) => void ((call.files ??= []).length < MOST_FILES && call.files.push(safeFile(turn.redactor, file))),
      },
    );
    signal.throwIfAborted();
    began = true;
    work = handler(context);
    return await within(work, timeoutMs, 'The tool', signal);
  } catch (error) {
    const cutShort = error instanceof Timeout || signal.aborted;
    if (cutShort) own.abort(error);
    if (work === undefined || !signal.aborted || tool.effect === 'read') throw explain(call, error, began);
    // A write that is nearly done is worth a short wait: a true result is better than "unknown".
    try {
      return await within(work, graceMs, 'The tool');
    } catch (late) {
      throw explain(call, isProblem(late) ? late : error, began);
    }
  }
}
