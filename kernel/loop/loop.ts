import { randomUUID } from 'node:crypto';
import { delegatedBy, type Answer, type ParkedCall, type TurnEnd } from '../../sdk/index.ts';
import { fireHooks } from '../invoke/hooks.ts';
import { Calls } from './calls.ts';
import { nextReply } from './reply.ts';
import { textOf, userText } from './transcript.ts';
import { Stop, type Turn } from './turn.ts';

const CONTINUE = 'Your reply was cut off by the token limit. Continue exactly where it stopped, without repeating anything.';

/** Ask the model, run its tool calls, repeat. */
export async function converse(turn: Turn): Promise<TurnEnd> {
  const { core, ledger, terms } = turn;
  let [cutOffs, rounds] = [0, 0];
  for (let iteration = 0; iteration < terms.iterations; iteration++) {
    turn.signal.throwIfAborted();
    const toolbox = await turn.refresh();
    if (turn.hasNotes && (await readNotes(turn)) > 0) await turn.commit();

    const calls = new Calls(turn, toolbox);
    const { uses, stop, refusal, error } = await nextReply(turn, toolbox, calls);
    if (error || stop === 'refusal') calls.cancelBatch("The model's reply was cut short.");
    const parked = await calls.run(uses.map((use) => ({ use })));

    if (error) throw error;
    if (stop === 'refusal') throw new Stop('refusal', 'refusal', refusal || 'The model declined to answer.');
    if (parked.length > 0) return park(turn, parked);
    if (stop === 'end' && uses.length === 0 && !(await hooksWantMore(turn, rounds++))) return 'end_turn';
    cutOffs = stop === 'max_tokens' ? cutOffs + 1 : 0;
    if (cutOffs > core.limits.continuations)
      throw new Stop('max_tokens', 'max_tokens', 'The reply is still cut off by the token limit. Ask for less at a time.');
    if (stop === 'max_tokens' && uses.length === 0) ledger.record('reply.continued', {}, userText(CONTINUE, 'continuation'));
    await turn.commit();
  }
  throw new Stop(
    'max_iterations',
    'max_iterations',
    `The turn stopped after ${terms.iterations} model calls. Send a message to go on.`,
  );
}

export function addContext({ ledger }: Turn, texts: readonly string[], topic?: string): void {
  for (const text of texts) ledger.record('context.added', {}, { ...userText(text, 'note'), topic });
}

async function hooksWantMore(turn: Turn, round: number): Promise<boolean> {
  if (!turn.hooks.some(({ event }) => event === 'Stop')) return false;
  const text = textOf(turn.ledger.messages.slice(turn.ledger.turn.from));
  const { continue: wantsMore, context } = await fireHooks(turn, { event: 'Stop', text, round }, 0, turn.signal);
  if (!wantsMore || round >= turn.core.limits.stopRounds) return false;
  addContext(turn, context.length > 0 ? context : ['Go on: the work is not finished.']);
  return true;
}

/** Runs calls that no reply of this turn made, such as parked ones, and then lets the model go on if the turn has one. */
export async function carryOut(turn: Turn, calls: readonly ParkedCall[], answer?: Answer): Promise<TurnEnd> {
  const parked = await new Calls(turn, await turn.refresh()).run(calls, answer);
  if (parked.length > 0) return park(turn, parked);
  if (turn.terms.iterations === 0) return 'end_turn';
  await turn.commit();
  return converse(turn);
}

/** Moves the notes that were posted into the transcript, and says how many there were. */
export async function readNotes(turn: Turn): Promise<number> {
  const { core, asked, ledger } = turn;
  turn.hasNotes = false;
  const notes = await core.ask('The journal', asked.journal.notes(ledger.info.id));
  for (const { id, text, from } of notes) {
    if (from) turn.adopt(from);
    ledger.markRead(id);
    ledger.record('note.read', { note: id }, userText(text, 'note'));
  }
  return notes.length;
}

async function park(turn: Turn, parked: readonly ParkedCall[]): Promise<TurnEnd> {
  const { core, asked, ledger, terms } = turn;
  const child = delegatedBy(parked[0]!);
  // The member is not asked what a child has stopped asking.
  if (child && (await core.ask('The journal', asked.journal.findRequest(child.requestId)))?.state === 'lapsed')
    return carryOut(turn, parked, { decision: 'deny' });
  const { use, suspension } = parked[0]!;
  let { ask } = suspension!;
  if (terms.asker && ask.kind === 'permission') ask = { ...ask, reason: `${terms.asker} ${ask.reason ?? ''}`.trim() };
  const [createdAt, expiresAt] = [0, terms.speaker ? core.limits.sharedRequestMs : core.limits.requestMs].map((ms) =>
    new Date(Date.now() + ms).toISOString(),
  ) as [string, string];
  ledger.request = { id: randomUUID(), sessionId: ledger.info.id, toolUseId: use.id, ask, createdAt, expiresAt, terms, parked };
  ledger.record('request.opened', { call: use.id, kind: ask.kind, request: ledger.request.id, tool: use.name });
  return ask.kind === 'permission' ? 'permission_required' : 'ask_user';
}
