import { parse, type Options } from 'csv-parse/sync';
import type { Section } from 'ffai-agent/sdk';
import { decode } from './decode.ts';
import { unreadable } from './limits.ts';
import { sectionsOfTable } from './table.ts';

const recordsIn = (text: string, delimiter: string, options?: Options): string[][] =>
  parse(text, { delimiter, record_delimiter: '\n', relax_column_count: true, relax_quotes: true, ...options });

/** The separator is the one that splits most of the first rows alike, and of those the one that gives most columns. */
function separatorOf(text: string): string {
  const scored = ['\t', ';', ',', '|'].map((delimiter) => {
    const widths = recordsIn(text.slice(0, 100_000), delimiter, { to: 50, skip_records_with_error: true })
      .map((record) => record.length)
      .filter((width) => width > 1);
    const scores = widths.map((width) => widths.filter((other) => other === width).length + width / 100_000);
    return { delimiter, score: Math.max(0, ...scores) };
  });
  return scored.reduce((best, next) => (next.score > best.score ? next : best), { delimiter: ',', score: 0 }).delimiter;
}

export function readCsv(bytes: Uint8Array, charset?: string): Section[] {
  const whole = decode(bytes, charset);
  const named = /^sep=(.)\n/i.exec(whole);
  const text = whole.slice(named?.[0].length);
  const delimiter = named?.[1] ?? separatorOf(text);
  try {
    return sectionsOfTable(recordsIn(text, delimiter));
  } catch (error) {
    const { code, records = 0 } = error as { code?: string; records?: number };
    throw code === 'CSV_QUOTE_NOT_CLOSED'
      ? unreadable(`Row ${records + 1} cannot be read: a quotation mark is not closed.`)
      : error;
  }
}
