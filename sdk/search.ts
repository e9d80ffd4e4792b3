// Search by text. The text never reaches SQL, so %, _ and \ mean only themselves.
import type { Page, Table, Where } from './index.ts';
import { pageOf } from './page.ts';

export interface Search {
  text?: string;
  cursor?: string;
  limit?: number;
}

const ROWS_AT_ONCE = 500;

const fold = (text: string): string => text.normalize('NFKC').toLowerCase();

/** The rows that meet the condition and hold every word of the text, newest first. */
export async function searchIn<Row extends { number: number }>(
  table: Table<Row>,
  where: Where<Row>,
  textOf: (row: Row) => string,
  { text = '', cursor, limit = 20 }: Search,
): Promise<Page<Row>> {
  const words = fold(text).match(/\S+/g) ?? [];
  const size = words.length > 0 ? ROWS_AT_ONCE : limit + 1;
  const found: Row[] = [];
  let before = cursor === undefined ? undefined : Number(cursor);
  while (found.length <= limit) {
    const older = before === undefined ? where : { ...where, number: { $lt: before } };
    const rows = await table.find(older, { orderBy: { number: 'desc' } as { [Field in keyof Row]?: 'desc' }, limit: size });
    for (const row of rows) {
      const folded = fold(textOf(row));
      if (words.every((word) => folded.includes(word))) found.push(row);
    }
    if (rows.length < size) break;
    before = rows.at(-1)!.number;
  }
  return pageOf(found, limit, ({ number }) => number);
}
