// A CSV file as a spreadsheet or a person saved it, read into rows of named cells.
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { parse } from 'csv-parse/sync';
import { Problem } from 'ffai-agent/sdk';

const MOST_ROWS = 20_000;
/** Titles and notes may stand above the header. */
const HEADER_WITHIN = 20;

/** Each column with the headings that it goes by, in lower case and with letters and digits alone. */
const HEADINGS = {
  email: ['email', 'emailaddress', 'mail', 'workemail', '邮箱', '电子邮件', '电子邮箱'],
  name: ['name', 'fullname', 'displayname', '姓名'],
  firstName: ['firstname', 'givenname'],
  lastName: ['lastname', 'surname', 'familyname'],
  roles: ['role', 'roles', '角色'],
  department: ['department', 'dept', '部门'],
  language: ['language', 'locale', '语言'],
  timeZone: ['timezone', '时区'],
  externalId: ['externalid', 'objectid'],
};

export type Column = keyof typeof HEADINGS;

export interface Row {
  /** As a spreadsheet numbers it. */
  readonly number: number;
  readonly cells: Partial<Record<Column, string>>;
  /** It has a value beyond the header's last column. */
  readonly overflows: boolean;
  /** One of its cells seems to hold the rows after it. */
  readonly swallows: boolean;
}

const invalid = (message: string): Problem => new Problem(400, 'invalid_file', message);

function columnOf(heading: string): Column | undefined {
  const plain = heading
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
  return (Object.keys(HEADINGS) as Column[]).find((column) => HEADINGS[column].includes(plain));
}

const tidy = (cell: string): string =>
  cell
    .replace(/[\u200b\ufeff]/g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .normalize();

const recordsIn = (text: string, delimiter: string, options?: object): string[][] =>
  parse(text, {
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    ltrim: delimiter !== '\t',
    ...options,
  });

function decode(bytes: Buffer, charset: string): string {
  if (['504b0304', 'd0cf11e0'].includes(bytes.toString('hex', 0, 4)))
    throw invalid('This is an Excel workbook. Save it as "CSV UTF-8" and send that.');
  const encoding = normalizeEncoding(charset);
  if (!encoding) throw invalid(`The charset ${JSON.stringify(charset)} is not known.`);
  const text = legacyHookDecode(bytes, encoding);
  const bad = text.search(/[\ufffd\0]/);
  if (bad < 0) return text;
  throw invalid(
    `Line ${text.slice(0, bad).split('\n').length} is not ${encoding} text. Save the file as "CSV UTF-8", or name its encoding, as in ?charset=windows-1252 or ?charset=gbk.`,
  );
}

/** The separator is the one that gives the header the most known columns. */
function findHeader(text: string): { delimiter: string; at: number } {
  const candidates = [',', ';', '\t', '|'].flatMap((delimiter) => {
    const records = recordsIn(text, delimiter, { to: HEADER_WITHIN, skip_records_with_error: true }).map((record) =>
      record.map(columnOf),
    );
    return records.map((columns, at) => ({
      delimiter,
      at,
      known: columns.includes('email') ? columns.filter(Boolean).length + columns.length / 1000 : 0,
    }));
  });
  const best = candidates.reduce((most, next) => (next.known > most.known ? next : most), { delimiter: '', at: 0, known: 0 });
  if (best.known === 0)
    throw invalid(
      `None of the first ${HEADER_WITHIN} rows is a header with an "email" column. The columns that are read are: ${Object.keys(HEADINGS).join(', ')}.`,
    );
  return best;
}

export function readSheet(bytes: Buffer, charset = 'utf-8'): { rows: Row[]; ignoredColumns: string[] } {
  const text = decode(bytes, charset);
  const { delimiter, at } = findHeader(text);
  let records: string[][];
  try {
    records = recordsIn(text, delimiter);
  } catch (error) {
    throw invalid(`Row ${Number((error as { records?: number }).records) + 1} cannot be read: a quotation mark is not closed.`);
  }
  const header = records[at]!.map(tidy);
  const columns = header.map(columnOf);
  const doubled = columns.find((column, index) => column && columns.indexOf(column) < index);
  if (doubled) throw invalid(`Two columns are both read as "${doubled}". Remove or rename one.`);

  const rows = records.flatMap((raw, index): Row[] => {
    const record = raw.map(tidy);
    const cells = Object.fromEntries(
      columns.flatMap((column, place) => (column && record[place] ? [[column, record[place]]] : [])),
    ) as Row['cells'];
    const isNoRow = index <= at || record.every((cell) => cell === '') || columnOf(cells.email ?? '') === 'email';
    return isNoRow
      ? []
      : [
          {
            number: index + 1,
            cells,
            overflows: record.slice(header.length).some(Boolean),
            swallows: raw.some(
              (cell) =>
                cell.includes('@') &&
                cell
                  .trim()
                  .split(/[\r\n]/)
                  .slice(1)
                  .some((line) => line.includes('@') && line.includes(delimiter)),
            ),
          },
        ];
  });
  if (rows.length > MOST_ROWS) throw new Problem(413, 'too_many_rows', `The file has more than ${MOST_ROWS} rows. Split it.`);
  return { rows, ignoredColumns: header.filter((heading, place) => heading && !columns[place]) };
}
