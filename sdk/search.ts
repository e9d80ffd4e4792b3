// Search by text, in a column that is folded here, so that the database's locale plays no part.
import type { Page, Table, Where } from './index.ts';
import { pageOf } from './page.ts';

export interface Search {
  text?: string;
  cursor?: string;
  limit?: number;
}

export interface Searchable {
  number: number;
  /** Made by `searchTextOf`. */
  searchText: string;
}

const FULL_WIDTH = 0xfee0;

/**
 * Folds case and width. What is special to LIKE, or is stored escaped, then moves to the full-width range, which folding
 * has emptied. So %, _ and \ mean only themselves.
 */
export const searchTextOf = (...texts: string[]): string =>
  texts
    .join(' ')
    .toWellFormed()
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/["%\\_]|[^ -\uffff]/g, (special) => String.fromCharCode(special.charCodeAt(0) + FULL_WIDTH));

/** The rows that meet the condition and hold every word of the text, newest first. */
export async function searchIn<Row extends Searchable>(
  table: Table<Row>,
  where: Where<Row>,
  { text = '', cursor, limit = 20 }: Search,
): Promise<Page<Row>> {
  const words = [...new Set(searchTextOf(text).match(/\S+/g))].map((word) => ({ searchText: { $like: `%${word}%` } }));
  const older = cursor === undefined ? [] : [{ number: { $lt: Number(cursor) } }];
  const rows = await table.find({ $and: [where, ...older, ...words] } as Where<Row>, {
    orderBy: { number: 'desc' } as { [Field in keyof Row]?: 'desc' },
    limit: limit + 1,
  });
  return pageOf(rows, limit, ({ number }) => number);
}
