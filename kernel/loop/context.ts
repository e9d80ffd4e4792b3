// Asks the `context` service for a prompt, and stores what that adds to the transcript.
import type { ModelError, Occasion, Prompt, Route } from '../../sdk/index.ts';
import type { Toolbox } from '../invoke/toolbox.ts';
import { userText } from './transcript.ts';
import type { Turn } from './turn.ts';

const CHECK: Occasion = { cause: 'check' };

/** Says whether the prompt was made smaller. */
export async function compact(turn: Turn, route: Route, toolbox: Toolbox, occasion: Occasion): Promise<boolean> {
  const { core, asked, ledger, terms } = turn;
  turn.compaction = undefined;
  const compacting = asked.context.compact(turn.conversationFor('context'), route, toolbox.list, occasion);
  const made = await core.ask('The context', compacting, terms.timeoutMs, turn.signal);
  if (!made) return false;
  ledger.record('context.compacted', { ...made.facts }, { role: 'user', kind: 'compaction', ...made.message });
  await turn.commit();
  turn.signal.throwIfAborted();
  turn.events.emit({ ...made.facts, type: 'compact_boundary' });
  return true;
}

export async function promptFor(turn: Turn, route: Route, toolbox: Toolbox, failure?: ModelError): Promise<Prompt> {
  const { core, asked, ledger, terms } = turn;
  const hasOverflowed = failure?.code === 'model_context_overflow';
  const isSmaller = await compact(turn, route, toolbox, hasOverflowed ? { cause: 'overflow' } : (turn.compaction ?? CHECK));
  if (hasOverflowed && !isSmaller) throw failure;
  const conversation = turn.conversationFor('context');
  for (const { topic, text } of await core.ask('The context', asked.context.remind(conversation)))
    ledger.record('reminder.added', { topic }, { ...userText(turn.redactor.data(text), 'reminder'), topic });
  return core.ask('The context', asked.context.build(conversation, route, toolbox.list), terms.timeoutMs, turn.signal);
}
