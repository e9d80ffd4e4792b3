import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';

const ROWS_A_CHUNK = 500;

/** A failure on the way cuts the connection, so that part of a file never passes for the whole. */
export async function sendDownload(
  response: ServerResponse,
  name: string,
  type: string,
  chunks: AsyncIterable<string>,
): Promise<void> {
  response.writeHead(200, {
    'content-type': `${type}; charset=utf-8`,
    'content-disposition': `attachment; filename="${name.replace(/[^\w.-]/g, '_')}"`,
  });
  await pipeline(chunks, response).catch((error: { code?: string }) => {
    if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  });
}

/** Excel needs the BOM to read UTF-8. Text that starts as a formula does gets an apostrophe. */
export async function* csvOf(columns: readonly string[], rows: Iterable<object> | AsyncIterable<object>): AsyncGenerator<string> {
  const { stringify } = await import('csv-stringify/sync');
  const options = { columns: [...columns], record_delimiter: 'windows', quoted_match: /[\r\n;\t]/, escape_formulas: true };
  yield stringify([], { ...options, header: true, bom: true });
  const chunk: object[] = [];
  for await (const row of rows) if (chunk.push(row) === ROWS_A_CHUNK) yield stringify(chunk.splice(0), options);
  yield stringify(chunk, options);
}
