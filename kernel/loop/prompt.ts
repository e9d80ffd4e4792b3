// What happens to a member's message before the model sees it: hooks, and then responders such as slash commands.
import { Problem, messageOf, type Opener, type Response, type TurnEnd } from '../../sdk/index.ts';
import { within } from '../deadline.ts';
import { contextFor } from '../invoke/context.ts';
import { fireHooks, type Fired } from '../invoke/hooks.ts';
import { compact } from './context.ts';
import { addContext, converse } from './loop.ts';
import { Stop, type Turn } from './turn.ts';

/** Runs before the message is stored, so that one which is denied never reaches a model. */
export async function submit(turn: Turn, text: string): Promise<Fired> {
  const fired = await fireHooks(turn, { event: 'UserPromptSubmit', text }, 0);
  if (fired.decision !== 'deny') return fired;
  const { org, member } = turn.caller;
  const audit = await turn.core.host.service('audit');
  await audit.append({
    org,
    actor: `member:${member}`,
    type: 'message.denied',
    payload: { session: turn.ledger.info.id, source: fired.source },
  });
  throw new Problem(403, 'denied_by_hook', turn.redactor.data(fired.reason ?? 'A hook denied this message.'));
}

type Brought = Required<Pick<Opener, 'earlier' | 'context'>>;

/** Whatever else a client brings meets the same hooks as its message, whoever it says wrote it. */
export async function screen(turn: Turn, { earlier = [], context = [] }: Partial<Brought>): Promise<Brought> {
  const texts: string[] = [];
  for (const text of [...earlier.map((message) => message.text), ...context])
    texts.push(turn.redactor.prose((await submit(turn, turn.redactor.prose(text))).text ?? text));
  return { earlier: earlier.map(({ role }, index) => ({ role, text: texts[index]! })), context: texts.slice(earlier.length) };
}

export function recordEarlier({ ledger }: Turn, earlier: Brought['earlier']): void {
  if (earlier.length === 0) return;
  if (ledger.messages.length > 0) throw new Problem(409, 'session_exists', 'Only a new session can be given earlier messages.');
  for (const { role, text } of earlier) ledger.record('message.imported', {}, { role, content: [{ type: 'text', text }] });
  ledger.turn = { ...ledger.turn, from: earlier.length };
}

async function responseTo(turn: Turn, text: string): Promise<Response | undefined> {
  const entry = turn.core.host
    .list('responders')
    .find(({ plugin, spec }) => text.startsWith(spec.prefix) && plugin.isOn(turn.rights));
  if (!entry || turn.ledger.info.kind !== 'chat') return undefined;
  const own = new AbortController();
  try {
    const work = entry.load().then((respond) => respond(text, contextFor(turn, entry.plugin, 0, own.signal)));
    return (await within(work, turn.core.limits.toolMs, 'The command', turn.signal)) ?? undefined;
  } catch (error) {
    own.abort(error);
    throw new Stop('error', 'command_failed', messageOf(error));
  }
}

/** The work of a turn that a message began. */
export async function respond(turn: Turn, text: string, context: readonly string[]): Promise<TurnEnd> {
  const { ledger, signal } = turn;
  const isFirst = turn.isNew || ledger.turn.from === 0 || ledger.messages[ledger.turn.from - 1]!.kind === 'reset';
  if (isFirst) addContext(turn, (await fireHooks(turn, { event: 'SessionStart' }, 0, signal)).context);
  addContext(turn, context);

  const response = await responseTo(turn, text.trim());
  if (response?.allowedTools) turn.narrow(response.allowedTools);
  if (response?.context) addContext(turn, [turn.redactor.prose(response.context)], response.topic);
  if (response?.reply === undefined) return converse(turn);

  if (turn.compaction) await compact(turn, turn.route!, await turn.refresh(), turn.compaction);
  if (response.reset) await fireHooks(turn, { event: 'SessionEnd', reason: 'reset' }, 0, signal);
  const reply = turn.redactor.data(response.reply);
  ledger.record(
    'command.answered',
    { reset: response.reset },
    { role: 'assistant', content: [{ type: 'text', text: reply }], kind: response.reset ? 'reset' : undefined },
  );
  turn.events.emit({ type: 'assistant_text', text: reply });
  return 'end_turn';
}
