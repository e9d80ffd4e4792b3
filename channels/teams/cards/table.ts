import type { DisplayField, JsonObject } from 'ffai-agent/sdk';
import { BOLD, clip, plain, type Element } from './elements.ts';
import { wordsOf } from './values.ts';

/** A card is about as wide as a phone. */
export const MOST_COLUMNS = 5;
const MOST_CELL_CHARS = 120;

export function tableOf(fields: readonly DisplayField[], rows: readonly JsonObject[]): Element {
  const columns = fields.map(({ field, label = field }) => {
    const cells = rows.map((row) => clip(wordsOf(row[field]), MOST_CELL_CHARS));
    const isNumeric = rows.every((row) => typeof (row[field] ?? 0) === 'number');
    return { texts: [clip(label, MOST_CELL_CHARS), ...cells], isNumeric };
  });
  const rowAt = (index: number): Element => ({
    type: 'TableRow',
    cells: columns.map(({ texts, isNumeric }) => ({
      type: 'TableCell',
      items: [{ ...plain(texts[index]!, index === 0 ? BOLD : {}), ...(isNumeric && { horizontalAlignment: 'right' }) }],
    })),
  });
  return {
    type: 'Table',
    columns: columns.map(({ texts }) => ({ width: 4 + Math.min(20, Math.max(...texts.map(({ length }) => length))) })),
    rows: Array.from({ length: rows.length + 1 }, (_, index) => rowAt(index)),
  };
}
