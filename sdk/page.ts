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
