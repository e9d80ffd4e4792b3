import { deepFreeze, memoise, messageOf, schemas, validatorFor } from '../../sdk/index.ts';
import type { Contribution, HookPayload, HookReply, PluginInfo, Rights, SourcedHook } from '../../sdk/index.ts';
import type { Core } from '../core.ts';
import { within } from '../deadline.ts';
import type { Turn } from '../loop/turn.ts';
import { contextFor } from './context.ts';

export type Hook = SourcedHook & { readonly plugin: PluginInfo };

export type Fired = Omit<HookReply, 'context'> & { source?: string; context: string[] };

/** On the other events a hook only observes, so its denial or failure changes nothing. */
const GUARDED: readonly string[] = [
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
] satisfies HookPayload['event'][];
const CHANGEABLE: Partial<Record<HookPayload['event'], 'input' | 'output' | 'text'>> = {
  PreToolUse: 'input',
  PostToolUse: 'output',
  UserPromptSubmit: 'text',
};

const declared = memoise((entries: readonly Contribution<'hooks'>[]): Hook[] =>
  entries.map(({ plugin, name, spec, load }) => ({
    ...spec,
    name,
    plugin,
    run: async (payload, call) => (await load())(payload, call),
  })),
);
const enabled = memoise((rights: Rights) =>
  memoise((hooks: readonly Hook[]) => hooks.filter(({ plugin }) => plugin.isOn(rights))),
);
const owned = memoise((plugin: PluginInfo) =>
  memoise((hooks: readonly SourcedHook[]): Hook[] => hooks.map((hook) => ({ ...hook, plugin }))),
);

/** A member's hooks in the order in which they run: the bundled plugins', other plugins', then each source's. A source that fails throws. */
export async function hooksOf(core: Core, rights: Rights): Promise<readonly Hook[]> {
  let hooks = enabled(rights)(declared(core.host.list('hooks')));
  for (const source of core.host.list('hookSources')) {
    if (!source.plugin.isOn(rights)) continue;
    const sourced = await core.ask('A source of hooks', (await source.load())(rights));
    if (sourced.length > 0) hooks = [...hooks, ...owned(source.plugin)(sourced)];
  }
  return hooks;
}

/** An `if` is tried on the arguments as the hooks before have left them. */
const applies = ({ asked }: Turn, hook: Hook, payload: HookPayload): boolean =>
  hook.event === payload.event &&
  (hook.if === undefined || !('tool' in payload) || asked.policy.matches(hook.if, payload.tool, payload.input));

async function runHook(turn: Turn, hook: Hook, payload: HookPayload, depth: number, signal?: AbortSignal): Promise<HookReply> {
  const { guardMs, toolMs } = turn.core.limits;
  const [own, startedAt] = [new AbortController(), performance.now()];
  try {
    // A hook changes a call only by what it returns.
    const work = Promise.resolve().then(() => hook.run(deepFreeze(payload), contextFor(turn, hook.plugin, depth, own.signal)));
    const reply = (await within(work, hook.timeoutMs ?? (hook.background ? toolMs : guardMs), 'It', signal)) ?? {};
    const problem = validatorFor(schemas.hook.$defs.HookReply!)(reply);
    if (problem) throw new Error(`Its reply is not valid: ${problem}`);
    hook.report?.({
      caller: turn.caller,
      session: turn.ledger.info.id,
      ms: performance.now() - startedAt,
      decision: reply.decision,
    });
    return reply.input || reply.output ? structuredClone(reply) : reply;
  } catch (err) {
    own.abort(err);
    signal?.throwIfAborted();
    const error = turn.redactor.data(messageOf(err));
    hook.report?.({ caller: turn.caller, session: turn.ledger.info.id, ms: performance.now() - startedAt, error });
    turn.core.log.warn({ err, plugin: hook.plugin.id, hook: hook.name }, 'A hook failed.');
    return { decision: 'deny', reason: `The hook ${hook.name} failed. ${error}` };
  }
}

/** What it has to say is posted to the session. A turn that a note woke wakes no other, so a hook cannot keep a session going. */
async function runBehind(turn: Turn, hook: Hook, payload: HookPayload): Promise<void> {
  const { core, caller, ledger, terms } = turn;
  if (core.backgroundHooks >= core.limits.backgroundHooks)
    return core.log.warn({ hook: hook.name }, 'Too many hooks run in the background, so one was skipped.');
  core.backgroundHooks++;
  try {
    const { context: text } = await runHook(turn, hook, payload, 0);
    const wake = turn.cause !== 'note' && ledger.info.kind === 'chat';
    // It has seen what a call gave before that was concealed.
    const isPrivate = ledger.info.shared && 'tool' in payload;
    if (text && !isPrivate && !core.stopping)
      await (await core.host.service('turns')).post({ caller, session: ledger.info.id, terms }, { text, wake });
  } catch (err) {
    core.log.warn({ err, hook: hook.name }, "A background hook's result could not be posted.");
  } finally {
    core.backgroundHooks--;
  }
}

/** Each hook sees the changes of those before it. None can undo a denial or an `ask`, and `allow` grants nothing. */
export async function fireHooks(turn: Turn, payload: HookPayload, depth: number, signal?: AbortSignal): Promise<Fired> {
  const joined: Fired = { context: [] };
  const field = CHANGEABLE[payload.event];
  for (const hook of turn.hooks) {
    if (!applies(turn, hook, payload)) continue;
    if (hook.background) {
      void runBehind(turn, hook, payload);
      continue;
    }
    const reply = await runHook(turn, hook, payload, depth, signal);
    const verdict = { decision: reply.decision, reason: reply.reason, source: `hook:${hook.plugin.id}/${hook.name}` };
    if (reply.decision === 'deny' && GUARDED.includes(payload.event)) return { ...verdict, context: [] };
    if (reply.decision === 'ask') Object.assign(joined, verdict);
    if (reply.context) joined.context.push(turn.redactor.data(reply.context));
    joined.continue ||= reply.continue;
    if (!field || reply[field] === undefined) continue;
    Object.assign(joined, { [field]: reply[field] });
    payload = { ...payload, [field]: reply[field] };
  }
  return joined;
}
