// Which of the stored messages the model is shown. It depends on them alone, so it is the same on every replica.
import { isMembers, tokensIn, type Message, type ToolResultBlock } from 'ffai-agent/sdk';
import { shorten, withContent, type Edit } from './shorten.ts';

/** A place in the transcript: a message, and a character of its text. */
export type Place = [index: number, offset: number];

/** What a boundary holds. Messages are named by their index in the session. */
export type Layout = {
  /** From here on, each message is shown. */
  start: number;
  /** The earlier ones that are shown all the same. */
  kept: number[];
  edits: Record<number, Edit | 'dropped'>;
  summary: string;
  /** How far the summary goes. What lies between this and `start` was cut. */
  covered: Place;
};

export interface Shown {
  readonly index: number;
  readonly message: Message;
}

export interface View {
  /** The index of the latest boundary or reset, or -1. */
  readonly mark: number;
  readonly boundary?: Message;
  readonly messages: readonly Message[];
  /** An estimate of those messages. */
  readonly tokens: number;
  /** The latest count since the mark, with what `tokens` was at that point. */
  readonly count?: { readonly model?: string; readonly reported: number; readonly estimate: number };
  /** The latest message that the member typed, as it is shown. */
  readonly typed?: Message;
  /** The latest reminder on each topic. */
  readonly reminders: ReadonlyMap<string | undefined, Message>;
  /** The names of the tools that are called. */
  readonly called: ReadonlySet<string>;
  readonly hasFiles: boolean;
}

export const resultIn = ({ content: [first] }: Message): ToolResultBlock | undefined =>
  first?.type === 'tool_result' ? first : undefined;

export function layoutOf({ mark, boundary }: View): Layout {
  if (boundary) return structuredClone(boundary.compaction) as Layout;
  return { start: mark + 1, kept: [], edits: {}, summary: '', covered: [mark + 1, 0] };
}

const shownAs = (message: Message, edit?: Edit): Message => (edit === undefined ? message : shorten(message, edit));

/** Of a reply that is kept from before the start, only the calls whose results are kept too. */
export function arrange(stored: readonly Message[], { start, kept, edits }: Layout, end: number): Shown[] {
  const answered = new Set(kept.map((index) => resultIn(stored[index]!)?.tool_use_id));
  const shown = kept.map((index) => {
    const message = shownAs(stored[index]!, edits[index] as Edit | undefined);
    const calls = message.content.filter((block) => block.type === 'tool_use' && answered.has(block.id));
    return { index, message: message.role === 'assistant' ? withContent(message, calls) : message };
  });
  for (let index = start; index < end; index++) {
    const [message, edit] = [stored[index]!, edits[index]];
    if (message.kind !== 'compaction' && edit !== 'dropped') shown.push({ index, message: shownAs(message, edit) });
  }
  return shown;
}

const EMPTY: View = { mark: -1, messages: [], tokens: 0, reminders: new Map(), called: new Set(), hasFiles: false };

function extend(view: View, added: readonly Message[]): View {
  let { tokens, count, typed, hasFiles } = view;
  const [reminders, called] = [new Map(view.reminders), new Set(view.called)];
  for (const message of added) {
    tokens += tokensIn(message);
    if (message.tokens !== undefined) count = { model: message.model, reported: message.tokens, estimate: tokens };
    if (isMembers(message)) typed = message;
    if (message.kind === 'reminder') reminders.set(message.topic, message);
    for (const block of message.content) {
      if (block.type === 'tool_use') called.add(block.name);
      hasFiles ||= block.type === 'file';
    }
  }
  const { mark, boundary, messages } = view;
  return { mark, boundary, messages: messages.concat(added), tokens, count, typed, reminders, called, hasFiles };
}

function viewAt(stored: readonly Message[], mark: number): View {
  const boundary = stored[mark];
  if (boundary?.kind !== 'compaction') return { ...EMPTY, mark };
  const shown = arrange(stored, boundary.compaction as Layout, mark).map(({ message }) => message);
  return { ...extend({ ...EMPTY, mark, boundary }, [boundary, ...shown]), count: undefined };
}

/** Each session's latest view, by its last message. So a call reads only what is new, and shortened messages keep their identity. */
const views = new WeakMap<Message, View>();

export function viewOf(stored: readonly Message[]): View {
  const at = stored.findLastIndex((message) => views.has(message) || message.kind === 'compaction' || message.kind === 'reset');
  const known = views.get(stored[at]!);
  if (known && at === stored.length - 1) return known;
  const view = extend(known ?? viewAt(stored, at), stored.slice(at + 1));
  // The view that this one replaces ends there, or just before the boundary.
  views.delete(stored[known ? at : at - 1]!);
  if (stored.length > 0) views.set(stored.at(-1)!, view);
  return view;
}
