// What the demo says and calls. It reads the member's words by pattern, and everything it calls is real.
import type { JsonObject, Message, ModelCall, ToolResultBlock } from 'ffai-agent/sdk';
import { wordsFor, type Words } from './words.ts';

export interface Step {
  readonly text: string;
  readonly call?: ModelCall;
}

const NOTE =
  /^(?:(?:please )?(?:save|remember|write|add|note)\b(?: a note| down| that)?|请?(?:(?:记|保存|写)(?:一条|个)?笔记|记住|记下))[:,：，]?\s*([^]*)$/i;

const calling = (text: string, name: string, input: JsonObject | string): Step => ({
  text,
  call: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
});

function opening(said: string, words: Words): Step {
  const named = /^call\s+(\S+)\s*([^]*)$/i.exec(said);
  if (named && /^(\{|$)/.test(named[2]!)) return calling(words.calling(named[1]!), named[1]!, named[2]!);
  const note = NOTE.exec(said);
  if (note) return calling(words.saving, 'notebook_save', { text: note[1]!.slice(0, 4000) || words.note });
  if (/\b(notes|notebook)\b|笔记/i.test(said)) return calling(words.reading, 'notebook_list', {});
  if (/\bapprovals?\b|审批/i.test(said))
    return calling(words.searching, 'approvals_search', /\bpending\b|待/i.test(said) ? { status: 'pending' } : {});
  if (/\bprojects?\b|项目/i.test(said)) return calling(words.searching, 'projects_search', {});
  if (/\b(plan|to-?dos?)\b|安排|计划|待办/i.test(said)) {
    const todos = words.plan.map((text, index) => ({ text, status: index === 0 ? 'in_progress' : 'pending' }));
    return calling(words.planning, 'todos_write', { todos });
  }
  if (/\b(ask|question)\b|问我|问题/i.test(said))
    return calling(words.asking, 'ask_user', { question: words.question, options: words.options });
  return { text: words.menu };
}

function closing(name: string, { content, is_error: isError, displays }: ToolResultBlock, words: Words): string {
  const output = JSON.parse(content) as {
    message?: string;
    answer?: string;
    entries?: { text: string }[];
    items?: { number?: number; name?: string; title?: string; status?: string }[];
  } | null;
  const isSearch = /^(projects|approvals)_search$/.test(name);
  if (isError) return words.failed + output?.message;
  if (displays) return isSearch ? words.found : words.shown;
  if (name === 'notebook_save') return words.saved;
  if (name === 'todos_write') return words.planned;
  if (name === 'ask_user') return output?.answer === undefined ? words.unanswered : words.answered + output.answer;
  if (isSearch && output?.items)
    return (
      output.items.map((item) => `- ${words.item(item.name ?? item.title, item.number, item.status)}`).join('\n') || words.none
    );
  if (name !== 'notebook_list' || !output?.entries) return words.returned(name) + content.slice(0, 500);
  return output.entries.length === 0
    ? words.empty
    : `${words.holds}\n\n${output.entries.map(({ text }) => `- ${text}`).join('\n')}`;
}

export function nextStep(messages: readonly Message[]): Step {
  const last = messages.findLast(({ kind }) => kind !== 'reminder')?.content[0];
  const written = messages.findLast(({ role, kind, content }) => role === 'user' && !kind && content[0]?.type === 'text')
    ?.content[0];
  const words = wordsFor(written?.type === 'text' ? written.text : '');
  const use = messages.findLast(({ role }) => role === 'assistant')?.content.find((block) => block.type === 'tool_use');
  const step =
    last?.type === 'tool_result'
      ? { text: closing(use?.name ?? '', last, words) }
      : opening(last?.type === 'text' ? last.text.trim() : '', words);
  return { ...step, text: words.label + step.text };
}
