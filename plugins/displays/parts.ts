// The short forms, `card`, `cards`, `chart` and `table`, as A2UI components.
import type { Display, DisplayButton, DisplayCard, JsonObject, Surface } from 'ffai-agent/sdk';
import { TOOL_PREFIX } from './actions.ts';
import { invalid } from './limits.ts';

/** A Text is read as Markdown. An opening bracket is left alone, since an escaped one would begin a formula. */
const plain = (text: string): string => text.replace(/[!-')-/:-@\\-`{-~]/g, '\\$&');

export function surfaceOf({ title, card = {}, cards = [], chart, table }: Display): Surface {
  const components: Surface['components'] = [];
  const data: JsonObject = {};
  let buttons = 0;

  function add(component: string, properties: JsonObject, id = `${component}${components.length}`.toLowerCase()): string {
    components.push({ id, component, ...properties });
    return id;
  }

  function bind(value: unknown, name = `value${Object.keys(data).length}`): { path: string } {
    data[name] = value;
    return { path: `/${name}` };
  }

  function button({ label, primary, tool, input = {}, ask }: DisplayButton): string {
    const index = buttons++;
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
    const trigger = add('Button', { child, variant, action: { event: { name: label } } }, `opener${index}`);
    return add('Modal', { trigger, content: add('Column', { children }), accessibility: { label } });
  }

  const fact = ({ label, value }: { label: string; value: string }): string =>
    add('Column', {
      children: [add('Text', { text: label, variant: 'caption' }), add('Text', { text: plain(value) })],
      weight: 1,
    });

  const partsOf = (one: DisplayCard): string[] => [
    ...(one.text ? [add('Text', { text: plain(one.text) })] : []),
    ...(one.facts?.length ? [add('Row', { children: one.facts.map(fact), align: 'start' })] : []),
    ...(one.buttons?.length ? [add('Row', { children: one.buttons.map(button) })] : []),
  ];

  const children = partsOf(card);
  for (const one of cards) {
    const parts = [add('Text', { text: one.title, variant: 'h4' }), ...partsOf(one)];
    children.push(add('Card', { child: add('Column', { children: parts }) }));
  }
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
