import { linesOf } from './markdown.ts';

/** Made safe and written as JSON, it is at most twice as long, and so under 80 KB of UTF-16. */
export const MOST_CHARS = 16_000;
const ROOM_FOR_FENCE = 50;

const graphemes = new Intl.Segmenter();

/** The best place in the second half: after a paragraph, a line, a sentence, a word, or else a whole character. */
function placeIn(window: string): number {
  let [at, paragraph] = [0, 0];
  for (const { text, kind } of linesOf(window).slice(0, -1)) {
    at += text.length + 1;
    if (kind === 'closes' || (kind === 'prose' && !text.trim())) paragraph = at;
  }
  const after = (...marks: string[]): number => Math.max(...marks.map((mark) => window.lastIndexOf(mark))) + 1;
  const last = window.length - 2;
  const places = [paragraph, after('\n'), after('. ', '。'), after(' '), graphemes.segment(window).containing(last)!.index];
  return places.find((place) => place > window.length / 2) ?? last - Number(window.codePointAt(last - 1)! > 0xffff);
}

/** A code block that is cut is closed, and opened again in the next part. */
export function split(text: string, most: number = MOST_CHARS): string[] {
  const parts: string[] = [];
  let rest = text.replace(/\r\n?/g, '\n');
  while (rest.length > most) {
    const place = placeIn(rest.slice(0, most - ROOM_FOR_FENCE));
    const head = rest.slice(0, place).replace(/\n$/, '');
    const { kind, fence } = linesOf(head).at(-1)!;
    const marker = fence && kind !== 'closes' && ' '.repeat(fence.indent) + fence.marker;
    parts.push(marker ? `${head}\n${marker}` : head.trimEnd());
    rest = (marker ? `${marker}${fence.language}\n` : '') + rest.slice(place);
  }
  return [...parts, rest].filter((part) => part.trim());
}
