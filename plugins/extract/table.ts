import { HEADER_WITHIN, type Section } from 'ffai-agent/sdk';
import { runsOf } from './runs.ts';

const LONGEST_REPEATED_HEADER = 400;
/** Excel counts days from here. A time of day or a length of time comes as a date soon after. */
const DAY_ZERO = Date.UTC(1899, 11, 30);
const FIRST_DATE = Date.UTC(1901, 0, 1);

interface Row {
  readonly number: number;
  readonly text: string;
  readonly filled: number;
  readonly width: number;
}

function shownDate(cell: Date): string {
  const time = Math.round(cell.getTime() / 1000) * 1000;
  if (Number.isNaN(time)) return '';
  const iso = new Date(time).toISOString();
  if (time < DAY_ZERO || time >= FIRST_DATE) return iso.replace(/(T00:00:00)?\.\d+Z$/, '');
  return String(Math.floor((time - DAY_ZERO) / 3_600_000)).padStart(2, '0') + iso.slice(13, 19);
}

/** The first row that is about as wide and as full as most. A title or a note above it is not. */
function headerOf(rows: readonly Row[]): Row | undefined {
  const first = rows.slice(0, 2 * HEADER_WITHIN).filter(({ filled }) => filled > 1);
  const usual = (measure: 'filled' | 'width'): number =>
    first.map((row) => row[measure]).sort((a, b) => a - b)[first.length >> 1]!;
  return first.find(({ filled, width }) => width >= usual('width') * 0.75 && filled >= usual('filled') * 0.6);
}

function shown(cell: unknown): string {
  if (cell instanceof Date) return shownDate(cell);
  return String(typeof cell === 'number' ? Number(cell.toPrecision(15)) : (cell ?? ''))
    .replace(/\s+/g, ' ')
    .trim();
}

/** Rows are numbered as a spreadsheet does. Each later section starts with the header again, so that it can be read alone. */
export function sectionsOfTable(table: readonly (readonly unknown[])[], sheet?: string): Section[] {
  const rows = table.flatMap((raw, index) => {
    const cells = raw.map(shown);
    const width = cells.findLastIndex(Boolean) + 1;
    return width > 0
      ? { number: index + 1, text: cells.slice(0, width).join(' | '), filled: cells.filter(Boolean).length, width }
      : [];
  });
  const header = headerOf(rows);
  const repeated = header ? `${header.text.slice(0, LONGEST_REPEATED_HEADER)}\n` : '';
  return runsOf('row', rows).map(({ place, text }, index) => ({
    place: sheet === undefined ? place : `sheet ${sheet}, ${place}`,
    text: index === 0 ? text : repeated + text,
  }));
}
