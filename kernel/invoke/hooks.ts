import {
  deepFreeze,
  messageOf,
  schemas,
  validatorFor,
  type Contribution,
  type HookPayload,
  type HookReply,
} from '../../sdk/index.ts';
import { within } from '../deadline.ts';
import type { Turn } from '../loop/turn.ts';
import { contextFor } from './context.ts';

export type Fired = HookReply & { source?: string };

export function hooksFor(turn: Turn, { event, tool, input }: HookPayload): Contribution<'hooks'>[] {
  return turn.core.host
    .list('hooks')
    .filter(({ spec, plugin }) => spec.event === event && plugin.isOn(turn.rights))
    .filter(({ spec }) => spec.if === undefined || turn.asked.policy.matches(spec.if, tool, input));
}

async function runHook(
  turn: Turn,
  hook: Contribution<'hooks'>,
  payload: HookPayload,
  depth: number,
  signal: AbortSignal,
): Promise<HookReply> {
  try {
    // A hook changes a call only by what it returns.
    const work = hook.load().then((handler) => handler(deepFreeze(payload), contextFor(turn, hook.plugin, depth, signal)));
    const reply = (await within(work, turn.core.limits.guardMs, 'It', signal)) ?? {};
    const problem = validatorFor(schemas.hook.$defs.HookReply!)(reply);
    if (problem) throw new Error(`Its reply is not valid: ${problem}`);
    return structuredClone(reply);
  } catch (err) {
    signal.throwIfAborted();
    turn.core.log.warn({ err, plugin: hook.plugin.id, hook: hook.name }, 'A hook failed.');
    return { decision: 'deny', reason: `The hook ${hook.name} of ${hook.plugin.id} failed. ${messageOf(err)}` };
  }
}

/** Each hook sees the changes of those before it. None can undo a denial or an `ask`, and `allow` grants nothing. */
export async function fireHooks(turn: Turn, payload: HookPayload, depth: number, signal: AbortSignal): Promise<Fired> {
  const joined: Fired = {};
  for (const hook of hooksFor(turn, payload)) {
    const { decision, reason, ...changes } = await runHook(turn, hook, payload, depth, signal);
    const verdict = { decision, reason, source: `hook:${hook.plugin.id}/${hook.name}` };
    if (decision === 'deny') return verdict;
    if (decision === 'ask') Object.assign(joined, verdict);
    const field = payload.event === 'PreToolUse' ? 'input' : 'output';
    if (changes[field] === undefined) continue;
    Object.assign(joined, { [field]: changes[field] });
    payload = { ...payload, [field]: changes[field] };
  }
  return joined;
}
