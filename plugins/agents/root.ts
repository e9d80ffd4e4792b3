import type { CallContext, Journal } from 'ffai-agent/sdk';

async function topOf(journal: Journal, session: string): Promise<string> {
  const { parent } = (await journal.status(session))!.info;
  return parent === undefined ? session : topOf(journal, parent);
}

/** The conversation that a call belongs to, however far below it the call is made. */
export const rootOf = async (journal: Journal, { session: { id, kind } }: CallContext): Promise<string> =>
  kind === 'chat' ? id : topOf(journal, id);
