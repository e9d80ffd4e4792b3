// A file's text, a page at a time.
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

/** The kernel redacts what a page holds whole. Here the page loses its share of any secret that runs over one of its edges. */
export async function readPage(store: FileStore, { id, pages }: StoredFile, page: number, redact: Redact): Promise<string> {
  const text = await store.text(id, page, page);
  if (pages === 1) return text;
  const [before, after] = await Promise.all([store.text(id, page - AROUND, page - 1), store.text(id, page + 1, page + AROUND)]);
  const whole = redact(before + text + after);
  const [head, tail] = [unshared(redact(text + after), whole, 'end'), unshared(redact(before + text), whole, 'start')];
  if (head + tail === 0) return text;
  return (head > 0 ? MARKER : '') + redact(text).slice(head, tail > 0 ? -tail : undefined) + (tail > 0 ? MARKER : '');
}
