// Goes through a surface as a renderer would, with each template expanded, and refuses what could not be drawn in good time.
import { isObject, type DisplayField, type JsonObject, type Surface } from 'ffai-agent/sdk';
import { MOST, invalid } from './limits.ts';
import { isIndex, stepsOf, valueAt } from './pointer.ts';
import type { Component } from './surface.ts';

/** One copy of a component. `read` gives a property's value, or nothing where a function computes it. */
export interface Drawn {
  component: Component;
  read(property: string): unknown;
}

const INPUTS = ['TextField', 'CheckBox', 'ChoicePicker', 'Slider', 'DateTimeInput'];

const pathOf = (value: unknown): string | undefined =>
  isObject(value) && typeof value.path === 'string' ? value.path : undefined;
const fault = ({ id }: Component, property: string, rule: string): Error => invalid(`Component "${id}": /${property} ${rule}.`);

function checkRows({ component, read }: Drawn): void {
  const [rows, most] = [read('rows'), component.component === 'Table' ? MOST.tableRows : MOST.chartRows];
  if (!Array.isArray(rows) || !rows.every(isObject)) throw fault(component, 'rows', 'must lead to a list of objects in the data');
  if (rows.length > most) throw fault(component, 'rows', `must have at most ${most} rows`);
  if (component.component === 'Table' || rows.length === 0) return;
  if (!rows.some((row) => Object.hasOwn(row, component.x as string)))
    throw fault(component, 'x', 'must name a field of the rows');
  const empty = (component.series as DisplayField[]).findIndex(
    ({ field }) => !rows.some((row) => typeof row[field] === 'number'),
  );
  if (empty >= 0) throw fault(component, `series/${empty}/field`, 'must name a field that holds numbers');
}

export function layOut({ components, data }: Surface): Drawn[] {
  const byId = new Map(components.map((component) => [component.id, component]));
  const drawn: Drawn[] = [];
  const [repeated, picked] = [new Set<string>(), new Map<string, Component>()];
  let [chars, large] = [0, 0];

  /** What it takes to draw a value, with the text that it binds to. */
  function sizeOf(value: unknown, scope: string[]): number {
    const path = pathOf(value);
    const bound = path === undefined ? value : valueAt(data, stepsOf(path, scope));
    if (typeof bound === 'string') return bound.length + 1;
    return Object.values((path === undefined && value) || {}).reduce((sum: number, inner) => sum + sizeOf(inner, scope), 1);
  }

  /** Typing must not make a list longer, since a template may repeat over it. */
  function checkInput(component: Component, steps: string[]): void {
    if (steps.some((step, at) => isIndex(step) && valueAt(data, steps.slice(0, at + 1)) === undefined))
      throw fault(component, 'value', 'must not lead past the end of a list');
    if (component.component === 'ChoicePicker') picked.set(steps.join('/'), component);
  }

  function childrenOf({ children, child, trigger, content, tabs = [] }: Component, scope: string[]): [string, string[]][] {
    if (isObject(children)) {
      const steps = stepsOf(children.path as string, scope);
      const items = valueAt(data, steps);
      repeated.add(steps.join('/'));
      return Array.isArray(items)
        ? items.slice(0, MOST.drawn).map((_, index) => [children.componentId as string, [...steps, String(index)]])
        : [];
    }
    const ids = [children, child, trigger, content, (tabs as JsonObject[]).map((tab) => tab.child)].flat();
    return ids.filter((id) => typeof id === 'string').map((id) => [id, scope]);
  }

  function visit(component: Component, scope: string[], above: string[]): void {
    const place = JSON.stringify([component.id, scope]);
    if (above.includes(place)) throw invalid(`Component "${component.id}" must not contain itself.`);
    if (above.length >= MOST.depth) throw invalid(`Component "${component.id}" is nested more than ${MOST.depth} deep.`);
    const read = (property: string): unknown => {
      const [value, path] = [component[property], pathOf(component[property])];
      return path === undefined ? (isObject(value) ? undefined : value) : valueAt(data, stepsOf(path, scope));
    };
    if (drawn.push({ component, read }) > MOST.drawn || (chars += sizeOf(component, scope)) > MOST.drawnChars)
      throw invalid(
        `With its templates expanded, a display must have at most ${MOST.drawn} components and ${MOST.drawnChars} characters. Use a Table.`,
      );
    if (component.rows) {
      if (++large > MOST.tablesAndCharts) throw invalid(`A display must have at most ${MOST.tablesAndCharts} tables and charts.`);
      checkRows({ component, read });
    }
    const written = INPUTS.includes(component.component) ? pathOf(component.value) : undefined;
    if (written !== undefined) checkInput(component, stepsOf(written, scope));
    for (const [id, inner] of childrenOf(component, scope)) {
      if (!byId.has(id)) throw invalid(`Component "${component.id}" has the child "${id}", but no component has that id.`);
      visit(byId.get(id)!, inner, [...above, place]);
    }
  }

  if (components.length > 0) visit(byId.get('root')!, [], []);
  for (const [path, picker] of picked)
    if (repeated.has(path)) throw fault(picker, 'value', 'must not be a list that a template repeats over');
  return drawn;
}
