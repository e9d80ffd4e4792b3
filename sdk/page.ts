export interface Page<T> {
  items: T[];
  nextCursor: string | null;
}

/** Makes a page from a query that asked for one row more than `limit`. */
export function pageOf<T>(rows: T[], limit: number, cursorOf: (last: T) => string | number): Page<T> {
  const items = rows.slice(0, limit);
  return { items, nextCursor: rows.length > limit ? String(cursorOf(items.at(-1)!)) : null };
}

/** Makes a page of a list that is held whole, in the order of a unique name. */
export function pageByName<T>(
  all: readonly T[],
  { cursor = '', limit }: { cursor?: string; limit: number },
  nameOf: (item: T) => string,
): Page<T> {
  return pageOf(
    all.filter((item) => nameOf(item) > cursor).sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1)),
    limit,
    nameOf,
  );
}

/** A page must fit a tool's inline output as JSON, or reading it would make another blob. */
const PAGE_JSON_CHARS = 40_000;

/** Cuts a long text into pages that a tool can return. */
export function splitPages(text: string): string[] {
  const pages: string[] = [];
  for (let at = 0; at < text.length; at += pages.at(-1)!.length) {
    let page = text.slice(at, at + PAGE_JSON_CHARS * 0.75);
    while (JSON.stringify(page).length > PAGE_JSON_CHARS) page = page.slice(0, page.length * 0.75);
    pages.push(page.length > 1 && /[\ud800-\udbff]/.test(page.at(-1)!) ? page.slice(0, -1) : page);
  }
  return pages;
}

/** Where a tool is to read in a paged text. `offset` and `length` are in characters of that page. */
export interface PagePlace {
  page: number;
  offset?: number;
  length?: number;
}

/** What a tool returns of a paged text. Where it is too long for the model, the prompt has its start and a new `next`. */
export interface Excerpt {
  page: number;
  pages: number;
  offset: number;
  text: string;
  next?: PagePlace;
}

/** It parts no surrogate pair. */
export function excerptOf(whole: string, pages: number, { page, offset = 0, length }: PagePlace): Excerpt {
  const edge = (at: number): number => (whole.codePointAt(at - 1)! > 0xffff ? at + 1 : at);
  const [start, end] = [edge(offset), edge(offset + (length ?? whole.length))];
  const next = end < whole.length ? { page, offset: end, length } : page < pages ? { page: page + 1, length } : undefined;
  return { page, pages, offset: start, text: whole.slice(start, end), next };
}

/** Follows the start of an attached file. */
export const readOn = (file: string, shown: string, next: PagePlace): string =>
  `\n\n[This is only ${shown}. To read on, call files_read with ${JSON.stringify({ file, ...next })}, through tools_call if need be. If you cannot, tell the member that you read only a part.]`;
