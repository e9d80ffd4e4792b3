// What the demo says and calls. It reads the member's words by pattern, and everything it calls is real.
import type { JsonObject, Message, ModelCall, ToolResultBlock } from 'ffai-agent/sdk';

export interface Step {
  readonly text: string;
  readonly call?: ModelCall;
}

const MENU = `I follow a short script and am not a language model, but the tools, confirmations and audit chain are real. Try:

- "Save a note: call the supplier on Monday" (a write, which you confirm)
- "Show my notes" (a read)
- "Plan my day" (a to-do list)
- "Ask me a question"
- call TOOL {"name": "value"} (any tool that you may use)`;

const calling = (text: string, name: string, input: JsonObject | string): Step => ({
  text,
  call: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
});

function opening(said: string): Step {
  const named = /^call\s+(\S+)\s*([^]*)$/i.exec(said);
  if (named && /^(\{|$)/.test(named[2]!)) return calling(`Calling ${named[1]}.`, named[1]!, named[2]!);
  const note = /^(?:please )?(?:save|remember|write|add|note)\b(?: a note| down| that)?[:,]?\s*([^]*)$/i.exec(said);
  if (note)
    return calling('I will save that to your notebook.', 'notebook_save', {
      text: note[1]!.slice(0, 4000) || 'A note from the demo.',
    });
  if (/\b(notes|notebook)\b/i.test(said)) return calling('Let me look in your notebook.', 'notebook_list', {});
  if (/\b(plan|to-?dos?)\b/i.test(said)) {
    const todos = ['Save a note', 'Confirm the write', 'Verify the audit chain'].map((text, index) => ({
      text,
      status: index === 0 ? 'in_progress' : 'pending',
    }));
    return calling('Here is a plan for trying this out.', 'todos_write', { todos });
  }
  if (/\b(ask|question)\b/i.test(said))
    return calling('I have one.', 'ask_user', {
      question: 'Which would you like to try next?',
      options: ['A write', 'The audit chain'],
    });
  return { text: MENU };
}

function closing(name: string, { content, is_error: isError }: ToolResultBlock): string {
  const output = JSON.parse(content) as {
    message?: string;
    answer?: string;
    entries?: { text: string }[];
    items?: { number?: number; name?: string; title?: string; status?: string }[];
  } | null;
  if (isError) return `That did not go ahead. ${output?.message}`;
  if (name === 'notebook_save') return 'It is saved. The audit chain now holds the call, your confirmation and the outcome.';
  if (name === 'todos_write') return 'The to-do list is stored with this session.';
  if (name === 'ask_user') return output?.answer === undefined ? 'No answer, then.' : `You answered: ${output.answer}`;
  if (/^(projects|approvals)_search$/.test(name) && output?.items?.length)
    return output.items.map((item) => `- ${item.name ?? item.title} (number ${item.number}, ${item.status})`).join('\n');
  if (name !== 'notebook_list' || !output?.entries) return `${name} returned ${content.slice(0, 500)}`;
  return output.entries.length === 0
    ? 'Your notebook is empty.'
    : `Your notebook holds:\n\n${output.entries.map(({ text }) => `- ${text}`).join('\n')}`;
}

export function nextStep(messages: readonly Message[]): Step {
  const last = messages.findLast(({ kind }) => kind !== 'reminder')?.content[0];
  if (last?.type === 'tool_result') {
    const use = messages.findLast(({ role }) => role === 'assistant')!.content.find((block) => block.type === 'tool_use');
    return { text: closing(use?.name ?? '', last) };
  }
  return opening(last?.type === 'text' ? last.text.trim() : '');
}
