// A CSV file as a spreadsheet or a person saved it, read into rows of named cells.
import { HEADER_WITHIN, Problem, readCsv } from 'ffai-agent/sdk';

const MOST_ROWS = 20_000;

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

/** The header is the row with an email column that has the most known columns. */
function findHeader(records: readonly string[][]): { at: number; known: number } {
  return records
    .slice(0, HEADER_WITHIN)
    .map((record) => record.map(columnOf))
    .map((columns, at) => ({ at, known: columns.includes('email') ? columns.filter(Boolean).length + columns.length / 1000 : 0 }))
    .reduce((most, next) => (next.known > most.known ? next : most), { at: 0, known: 0 });
}

export async function readSheet(bytes: Buffer, charset?: string): Promise<{ rows: Row[]; ignoredColumns: string[] }> {
  const { rows: records, separator } = await readCsv(bytes, charset, (first) => findHeader(first).known);
  const { at, known } = findHeader(records);
  if (known === 0)
    throw invalid(
      `None of the first ${HEADER_WITHIN} rows is a header with an "email" column. The columns that are read are: ${Object.keys(HEADINGS).join(', ')}.`,
    );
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
                  .split('\n')
                  .slice(1)
                  .some((line) => line.includes('@') && line.includes(separator)),
            ),
          },
        ];
  });
  if (rows.length > MOST_ROWS) throw new Problem(413, 'too_many_rows', `The file has more than ${MOST_ROWS} rows. Split it.`);
  return { rows, ignoredColumns: header.filter((heading, place) => heading && !columns[place]) };
}
