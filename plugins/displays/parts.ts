// The short forms, `card`, `chart` and `table`, as A2UI components.
import type { Display, DisplayButton, JsonObject, Surface } from 'ffai-agent/sdk';
import { TOOL_PREFIX } from './actions.ts';
import { invalid } from './limits.ts';

/** A Text is read as Markdown. An opening bracket is left alone, since an escaped one would begin a formula. */
const plain = (text: string): string => text.replace(/[!-')-/:-@\\-`{-~]/g, '\\$&');

export function surfaceOf({ title, card, chart, table }: Display): Surface {
  const components: Surface['components'] = [];
  const data: JsonObject = {};

  function add(component: string, properties: JsonObject, id = `${component}${components.length}`.toLowerCase()): string {
    components.push({ id, component, ...properties });
    return id;
  }

  function bind(value: unknown, name = `value${Object.keys(data).length}`): { path: string } {
    data[name] = value;
    return { path: `/${name}` };
  }

  function button({ label, primary, tool, input = {}, ask }: DisplayButton, index: number): string {
    // A2UI has no literal for an object or for null.
    const context = Object.fromEntries(
      Object.entries(input).map(([key, value]) => [key, typeof value === 'object' ? bind(value) : value]),
    );
    const [child, variant] = [add('Text', { text: label }), primary ? 'primary' : 'default'];
    const action = { event: { name: tool ? TOOL_PREFIX + tool : label, context } };
    if (!ask) return add('Button', { child, variant, action }, `button${index}`);
    const value = (context[ask.field] = bind(''));
    const checks = [{ condition: { call: 'required', args: { value } }, message: ask.label }];
    const children = [
      add('TextField', { label: ask.label, value, variant: 'longText' }),
      add('Button', { child, variant: 'primary', action, checks }, `button${index}`),
    ];
    const trigger = add('Button', { child, variant, action: { event: { name: label } } });
    return add('Modal', { trigger, content: add('Column', { children }), accessibility: { label } });
  }

  const fact = ({ label, value }: { label: string; value: string }): string =>
    add('Column', {
      children: [add('Text', { text: label, variant: 'caption' }), add('Text', { text: plain(value) })],
      weight: 1,
    });

  const children: string[] = [];
  if (card?.text) children.push(add('Text', { text: plain(card.text) }));
  if (card?.facts?.length) children.push(add('Row', { children: card.facts.map(fact), align: 'start' }));
  if (card?.buttons?.length) children.push(add('Row', { children: card.buttons.map(button) }));
  const rows = table && bind(table.rows, 'rows');
  if (chart) {
    if (!chart.rows && !rows) throw invalid('/chart/rows is required where there is no table.');
    children.push(add('Chart', { label: title, ...chart, rows: chart.rows ? bind(chart.rows, 'points') : rows }, 'chart'));
  }
  if (table) {
    const columns = table.columns ?? Object.keys(table.rows[0] ?? {}).map((field) => ({ field }));
    if (columns.length === 0) throw invalid('/table/columns is required where there are no rows.');
    children.push(add('Table', { columns, rows }, 'table'));
  }
  add('Column', { children }, 'root');
  return { components, data };
}
