// What a button carries, and how that is read when it comes back with the card's fields. All of it has passed through a client.
import { isObject, validatorFor, type CardPress, type DisplayPress, type JsonObject } from 'ffai-agent/sdk';
import { inert, type Element } from './elements.ts';

/** A field of the card, whose value goes to this place in the button's context. Teams sends every value as text. */
export interface Fill {
  input: string;
  as: 'text' | 'number' | 'boolean' | 'choices';
  /** A choice's value is its index here, since Teams joins them with commas. */
  options?: string[];
  at: string[];
}

type Carried = { card: Pick<CardPress, 'card' | 'button'> } | { display: DisplayPress & { fills: Fill[] } };
type Pressed = { kind: 'card'; press: CardPress } | { kind: 'display'; press: DisplayPress };

const [TEXT, ID] = [{ type: 'string' }, { type: 'string', maxLength: 500 }];
const shape = (properties: JsonObject, optional?: JsonObject): JsonObject => ({
  type: 'object',
  required: Object.keys(properties),
  properties: { ...properties, ...optional },
  additionalProperties: false,
});
const FILL = shape(
  {
    input: ID,
    as: { enum: ['text', 'number', 'boolean', 'choices'] },
    at: { type: 'array', minItems: 1, maxItems: 40, items: TEXT },
  },
  { options: { type: 'array', items: TEXT } },
);
const CARRIED = {
  anyOf: [
    shape({ card: shape({ card: ID, button: ID }) }),
    shape({
      display: shape({
        id: ID,
        version: { type: 'integer', minimum: 1, maximum: 1_000_000 },
        component: ID,
        context: { type: 'object' },
        fills: { type: 'array', maxItems: 300, items: FILL },
      }),
    }),
  ],
};

export const button = (title: string, carried: Carried, more: JsonObject): Element => ({
  type: 'Action.Execute',
  title: inert(title),
  data: { ffai: carried },
  ...more,
});

const textOf = (value: unknown): string => (['string', 'number', 'boolean'].includes(typeof value) ? String(value) : '');

function valueOf({ as, options = [] }: Fill, text: string): unknown {
  if (as === 'choices') return options.filter((_, index) => text.split(',').includes(String(index)));
  if (as === 'number') return text.trim() && Number.isFinite(Number(text)) ? Number(text) : undefined;
  return as === 'boolean' ? text === 'true' : text;
}

function withValue(holder: unknown, [step, ...rest]: string[], value: unknown): unknown {
  if (step === undefined) return value;
  if (Array.isArray(holder))
    return holder.map((item: unknown, index) => (String(index) === step ? withValue(item, rest, value) : item));
  const before = isObject(holder) ? holder : {};
  return { ...before, [step]: withValue(before[step], rest, value) };
}

/** Nothing if it is from no card of ours. */
export function pressIn(data: unknown): Pressed | undefined {
  if (!isObject(data) || validatorFor(CARRIED)(data.ffai)) return undefined;
  const carried = data.ffai as Carried;
  if ('card' in carried)
    return {
      kind: 'card',
      press: { ...carried.card, choice: textOf(data.choice) || undefined, text: textOf(data.text) || undefined },
    };
  const { fills, context, ...which } = carried.display;
  const filled = fills.reduce((all: unknown, fill) => withValue(all, fill.at, valueOf(fill, textOf(data[fill.input]))), context);
  return { kind: 'display', press: { ...which, context: filled as JsonObject } };
}
