// Which of the stored messages the model is shown. It depends on them alone, so it is the same on every replica.
import type { Message, ToolResultBlock } from 'ffai-agent/sdk';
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
}

export const resultIn = ({ content: [first] }: Message): ToolResultBlock | undefined =>
  first?.type === 'tool_result' ? first : undefined;

export const isTyped = (message: Message): boolean => message.role === 'user' && !message.kind && !resultIn(message);

export function layoutOf({ mark, boundary }: View): Layout {
  if (boundary) return structuredClone(boundary.compaction) as Layout;
  return { start: mark + 1, kept: [], edits: {}, summary: '', covered: [mark + 1, 0] };
}

/** Of a reply that is kept from before the start, only the calls whose results are kept too. */
export function arrange(stored: readonly Message[], { start, kept, edits }: Layout, end: number): Shown[] {
  const answered = new Set(kept.map((index) => resultIn(stored[index]!)?.tool_use_id));
  const shown = kept.map((index) => {
    const message = stored[index]!;
    const calls = message.content.filter((block) => block.type === 'tool_use' && answered.has(block.id));
    return { index, message: message.role === 'assistant' ? withContent(message, calls) : message };
  });
  for (let index = start; index < end; index++) {
    const [message, edit] = [stored[index]!, edits[index]];
    if (message.kind !== 'compaction' && edit !== 'dropped')
      shown.push({ index, message: edit === undefined ? message : shorten(message, edit) });
  }
  return shown;
}

/** Made once for each boundary, since providers keep a message's bytes by its identity. */
const openings = new WeakMap<Message, readonly Message[]>();

export function viewOf(stored: readonly Message[]): View {
  const mark = stored.findLastIndex(({ kind }) => kind === 'compaction' || kind === 'reset');
  const boundary = stored[mark];
  if (boundary?.kind !== 'compaction') return { mark, messages: boundary ? stored.slice(mark + 1) : stored };
  let opening = openings.get(boundary);
  if (!opening) {
    opening = [boundary, ...arrange(stored, boundary.compaction as Layout, mark).map(({ message }) => message)];
    openings.set(boundary, opening);
  }
  return { mark, boundary, messages: opening.concat(stored.slice(mark + 1)) };
}
