export interface Page<T> {
  items: T[];
  nextCursor: string | null;
}

/** Makes a page from a query that asked for one row more than `limit`. */
export function pageOf<T>(rows: T[], limit: number, cursorOf: (last: T) => string | number): Page<T> {
  const items = rows.slice(0, limit);
  return { items, nextCursor: rows.length > limit ? String(cursorOf(items.at(-1)!)) : null };
}
