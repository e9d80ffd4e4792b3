import type { Section } from 'ffai-agent/sdk';
import { runsOf } from './runs.ts';

/** Titles and notes may stand above the header. */
const HEADER_WITHIN = 10;
const LONGEST_REPEATED_HEADER = 400;

function shown(cell: unknown): string {
  if (cell instanceof Date) return Number.isNaN(cell.getTime()) ? '' : cell.toISOString().replace(/(T00:00:00)?\.\d+Z$/, '');
  return String(typeof cell === 'number' ? Number(cell.toPrecision(15)) : (cell ?? ''))
    .replace(/\s+/g, ' ')
    .trim();
}

/** Rows are numbered as a spreadsheet does. Each later section starts with the header again, so that it can be read alone. */
export function sectionsOfTable(table: readonly (readonly unknown[])[], sheet?: string): Section[] {
  const rows = table.flatMap((raw, index) => {
    const cells = raw.map(shown);
    const text = cells.slice(0, cells.findLastIndex(Boolean) + 1).join(' | ');
    return text ? { number: index + 1, text, filled: cells.filter(Boolean).length } : [];
  });
  const header = rows.slice(0, HEADER_WITHIN).find(({ filled }) => filled > 1);
  const repeated = header ? `${header.text.slice(0, LONGEST_REPEATED_HEADER)}\n` : '';
  return runsOf('row', rows).map(({ place, text }, index) => ({
    place: sheet === undefined ? place : `sheet ${sheet}, ${place}`,
    text: index === 0 ? text : repeated + text,
  }));
}
