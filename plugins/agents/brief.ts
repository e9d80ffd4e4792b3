import type { Agents, CallContext, Errand } from 'ffai-agent/sdk';
import { DEFAULT_TYPE } from './terms.ts';
import type { Used } from './used.ts';

export const SUMMARY_CHARACTERS = 8000;
const TITLE_CHARACTERS = 80;
const ASKS = 'The sub-agent “{title}” ({type}) asks for this.';

const ROLE = `You are a sub-agent: another agent gave you the task above, and reads only your last message. Make that a summary which stands alone, of at most ${SUMMARY_CHARACTERS} characters, and say what you could not do. Put longer data in the scratchpad with agents_scratch_write, and name its key.`;

export interface Order {
  prompt: string;
  type?: string;
}

export function titleOf(prompt: string): string {
  const characters = [
    ...prompt
      .trim()
      .slice(0, 4 * TITLE_CHARACTERS)
      .replace(/\s+/g, ' '),
  ];
  return characters.slice(0, TITLE_CHARACTERS).join('') + (characters.length > TITLE_CHARACTERS ? '…' : '');
}

/** What a new sub-agent is told and may do, with what the SubagentStart hooks add. */
export async function errandFor(
  { hooks, settings }: Used,
  agents: Agents,
  { prompt, type = DEFAULT_TYPE }: Order,
  call: CallContext,
  background: boolean,
): Promise<Errand> {
  const terms = await agents.terms(call, type);
  const { context } = await hooks.fire(call, { event: 'SubagentStart', type, prompt, background });
  const asker = settings.plugin.translate(ASKS, call.member.language, { type, title: titleOf(prompt) });
  return { ...terms, asker, text: prompt, context: [[ROLE, ...terms.context].join('\n\n'), ...context] };
}
