// A display as text, for a channel that cannot draw it.
import type { DisplayField, JsonObject } from 'ffai-agent/sdk';
import type { Drawn } from './layout.ts';
import { MOST } from './limits.ts';

const wordsOf = (value: unknown): string => (typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value));

function rowsOf(columns: DisplayField[], rows: JsonObject[]): string {
  const cells = rows.slice(0, MOST.fallbackRows).map((row) => columns.map(({ field }) => wordsOf(row[field]).slice(0, 200)));
  const lines = [columns.map(({ field, label }) => label ?? field), ...cells].map((line) =>
    line.join(' | ').replace(/\s+/g, ' '),
  );
  return [...lines, ...(rows.length > cells.length ? [`… (+${rows.length - cells.length})`] : [])].join('\n');
}

function textOf({ component, read }: Drawn): string {
  const rows = read('rows') as JsonObject[];
  if (component.component === 'Table') return rowsOf(component.columns as DisplayField[], rows);
  if (component.component === 'Chart')
    return rowsOf(
      [{ field: component.x as string, label: component.label as string }, ...(component.series as DisplayField[])],
      rows,
    );
  return wordsOf(read('text')).replace(/\\([!-/:-@[-`{-~])/g, '$1');
}

/** Buttons are left out, since text cannot be pressed. */
export function fallbackOf(drawn: readonly Drawn[]): string {
  const labels = new Set(drawn.map(({ component }) => component.component === 'Button' && component.child));
  const text = drawn
    .filter(({ component }) => !labels.has(component.id))
    .map(textOf)
    .filter(Boolean)
    .join('\n');
  return text.length > MOST.fallbackChars ? `${text.slice(0, MOST.fallbackChars - 1).toWellFormed()}…` : text;
}
