// A child whose parent no longer waits for it, as after a request that lapsed. Nothing can answer it any more.
import { isProblem, type Caller } from 'ffai-agent/sdk';
import type { Outcome } from './outcome.ts';
import { ended, type Run } from './runs.ts';
import type { Used } from './used.ts';

const STOPPED = 'The agent that gave you this task no longer waits for it.';

export async function isLeft({ journal }: Used, { parent, call }: Run): Promise<boolean> {
  const { messages = [] } = (await journal.load(parent)) ?? {};
  return messages.some(({ content }) => content.some((block) => block.type === 'tool_result' && block.tool_use_id === call));
}

/** Its own request lapses by a message that no model answers, so each of its calls has a result. */
export async function close(
  { database, journal, turns }: Used,
  caller: Caller,
  { session, parent }: Pick<Run, 'session' | 'parent'>,
  outcome: Outcome,
): Promise<void> {
  await database.batch([ended(session, outcome)]);
  const { request } = (await journal.load(session)) ?? {};
  if (!request) return;
  const { terms, id: idempotencyKey } = request;
  const opener = { text: STOPPED, limits: { iterations: 0 }, idempotencyKey };
  try {
    const turn = await turns.start({
      ...opener,
      caller,
      sessionId: session,
      channel: terms.channel,
      parent: { caller, session: parent, terms },
    });
    await turn.done;
  } catch (error) {
    // If it is refused, the request expires by itself.
    if (!isProblem(error)) throw error;
  }
}
