import type { Table } from 'ffai-agent/sdk';
import type { ToolRow } from './entities.ts';

/** Deletes the rows of these names and writes the given ones, in a few statements however many there are. */
export async function replaceTools(
  table: Table<ToolRow>,
  server: string,
  rows: ToolRow[],
  names = rows.map(({ name }) => name),
): Promise<void> {
  if (names.length > 0) await table.delete({ server, name: { $in: names } });
  for (let at = 0; at < rows.length; at += 200) await table.insert(...rows.slice(at, at + 200));
}
