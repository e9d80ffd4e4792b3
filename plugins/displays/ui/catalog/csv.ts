import { stringify } from 'csv-stringify/browser/esm/sync';

/** With a byte order mark, so that spreadsheets read it as UTF-8. No text becomes a formula, and a negative number stays a number. */
export const csvOf = (lines: (string | number)[][]): string =>
  stringify(lines, {
    bom: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n]/,
    escape_formulas: true,
    cast: { number: (value) => ({ value: String(value), escape_formulas: false }) },
  });
