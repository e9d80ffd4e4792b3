// A display's fields, and which of them a button sends.
import { isObject, type JsonObject } from 'ffai-agent/sdk';
import { escaped, inert, type Element } from './elements.ts';
import type { Fill } from './presses.ts';
import { read, stepsTo, wordsOf, type Scope } from './values.ts';

export interface Field extends Pick<Fill, 'as' | 'options'> {
  element: Element;
  /** Where it writes in the display's data. */
  steps?: string[];
}

const MOST_EXPANDED = 6;

const pathOf = (value: unknown): string | undefined =>
  isObject(value) && typeof value.path === 'string' ? value.path : undefined;
const numberOf = (value: unknown): number | undefined => (Number.isFinite(value) ? (value as number) : undefined);

type Draw = (component: JsonObject, value: unknown, scope: Scope) => Omit<Field, 'steps'>;

export const INPUTS: Record<string, Draw> = {
  TextField: ({ variant }, value) => ({
    as: 'text',
    element:
      variant === 'number'
        ? { type: 'Input.Number', value: numberOf(parseFloat(wordsOf(value))) }
        : {
            type: 'Input.Text',
            value: wordsOf(value),
            isMultiline: variant === 'longText',
            style: variant === 'obscured' ? 'password' : undefined,
          },
  }),
  Slider: ({ min = 0, max }, value) => ({ as: 'number', element: { type: 'Input.Number', value: numberOf(value), min, max } }),
  CheckBox: ({ label }, value, scope) => ({
    as: 'boolean',
    element: {
      type: 'Input.Toggle',
      label: undefined,
      title: escaped(wordsOf(read(scope, label))),
      value: String(value === true),
      wrap: true,
    },
  }),
  DateTimeInput: ({ enableDate, enableTime }, value) => ({
    as: 'text',
    element:
      enableDate === true && enableTime === true
        ? { type: 'Input.Text', value: wordsOf(value), placeholder: 'YYYY-MM-DDThh:mm' }
        : { type: enableTime ? 'Input.Time' : 'Input.Date', value: wordsOf(value).slice(0, enableTime ? 5 : 10) },
  }),
  ChoicePicker(component, value, scope) {
    const options = component.options as { label: unknown; value: string }[];
    const isMultiSelect = component.variant === 'multipleSelection';
    const isExpanded = isMultiSelect || options.length <= MOST_EXPANDED;
    return {
      as: 'choices',
      options: options.map((option) => option.value),
      element: {
        type: 'Input.ChoiceSet',
        isMultiSelect,
        style: isExpanded ? 'expanded' : 'compact',
        wrap: true,
        value: options.flatMap((option, index) => ([value].flat().includes(option.value) ? index : [])).join(),
        choices: options.map(({ label }, index) => ({
          title: (isExpanded ? escaped : inert)(wordsOf(read(scope, label))),
          value: String(index),
        })),
      },
    };
  },
};

export function fieldOf(id: string, component: JsonObject, scope: Scope): Field {
  const { element, ...field } = INPUTS[component.component as string]!(component, read(scope, component.value), scope);
  const [label, path] = [inert(wordsOf(read(scope, component.label))) || undefined, pathOf(component.value)];
  return { ...field, element: { id, label, ...element }, steps: path === undefined ? undefined : stepsTo(scope, path) };
}

/** Of a component's checks, a card can enforce only `required`. */
export function markRequired({ checks = [] }: JsonObject, scope: Scope, fields: readonly Field[]): void {
  for (const { condition, message } of checks as { condition?: { call?: string; args?: JsonObject }; message: string }[]) {
    const path = condition?.call === 'required' ? pathOf(condition.args?.value) : undefined;
    for (const { element, steps } of fields)
      if (path !== undefined && steps?.join('/') === stepsTo(scope, path).join('/'))
        Object.assign(element, { isRequired: true, errorMessage: escaped(message) });
  }
}

/** Where the fields go in a value of a button's context, which may bind to one of them or to an object that holds several. */
export function fillsOf(value: unknown, at: string[], scope: Scope, fields: readonly Field[]): Fill[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => fillsOf(item, [...at, String(index)], scope, fields));
  const path = pathOf(value);
  if (path === undefined) return [];
  const bound = stepsTo(scope, path);
  return fields
    .filter(({ steps }) => steps && bound.every((step, index) => steps[index] === step))
    .map(({ element, as, options, steps }) => ({
      input: element.id as string,
      as,
      options,
      at: [...at, ...steps!.slice(bound.length)],
    }));
}

export const isComputed = (value: unknown): boolean =>
  Array.isArray(value) ? value.some(isComputed) : isObject(value) && 'call' in value;
