// A file's text, a page at a time.
import { excerptOf, type Excerpt, type PagePlace } from 'ffai-agent/sdk';
import type { FileStore, StoredFile } from './store.ts';

/** No secret is longer than this many pages. */
const AROUND = 2;
const MARKER = '[REDACTED]';

export type Redact = (text: string) => string;

/** How much of `part` is left once what it shares with that end of `whole` is taken away. */
function unshared(part: string, whole: string, end: 'start' | 'end'): number {
  const at = (count: number): number => (end === 'start' ? count : -1 - count);
  let count = 0;
  while (count < part.length && part.at(at(count)) === whole.at(at(count))) count++;
  return part.length - count;
}

/** The kernel redacts what a text holds whole. Here the text loses its share of any secret that runs over one of its edges. */
function between(before: string, text: string, after: string, redact: Redact): string {
  if (before + after === '') return text;
  const whole = redact(before + text + after);
  const [head, tail] = [unshared(redact(text + after), whole, 'end'), unshared(redact(before + text), whole, 'start')];
  if (head + tail === 0) return text;
  return (head > 0 ? MARKER : '') + redact(text).slice(head, tail > 0 ? -tail : undefined) + (tail > 0 ? MARKER : '');
}

export async function readPage(store: FileStore, { id, pages }: StoredFile, place: PagePlace, redact: Redact): Promise<Excerpt> {
  const { page } = place;
  const [whole, before, after] = await Promise.all([
    store.text(id, page, page),
    page > 1 ? store.text(id, page - AROUND, page - 1) : '',
    page < pages ? store.text(id, page + 1, page + AROUND) : '',
  ]);
  const excerpt = excerptOf(whole, pages, place);
  const { offset, text } = excerpt;
  return { ...excerpt, text: between(before + whole.slice(0, offset), text, whole.slice(offset + text.length) + after, redact) };
}
