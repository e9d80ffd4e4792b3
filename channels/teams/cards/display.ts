// A display as an Adaptive Card. What a card cannot hold is named, and left to the link at its foot.
import { isObject, type DisplayField, type JsonObject, type ShownDisplay, type Surface } from 'ffai-agent/sdk';
import {
  BOLD,
  CAPTION,
  HEADING,
  actionRows,
  cardOf,
  chunksOf,
  clip,
  columns,
  fits,
  inert,
  link,
  markdown,
  plain,
  type Element,
} from './elements.ts';
import { INPUTS, fieldOf, fillsOf, isComputed, markRequired, type Field } from './inputs.ts';
import { button } from './presses.ts';
import { MOST_COLUMNS, tableOf } from './table.ts';
import { TooMuchRead, read, scopeOf, wordsOf, type Scope } from './values.ts';

type Component = Surface['components'][number];
type Shown = ShownDisplay & { surface: Surface };

export interface Reader {
  readonly language: string;
  /** Where the display is on the web. */
  readonly url: string;
  t(this: void, text: string): string;
}

/** A dialog is a card within the card. Its buttons send its own fields and those around it. */
interface Place {
  readonly scope: Scope;
  readonly fields: readonly Field[][];
}

/** Each is tried in turn, until the card fits. */
const MOST_ROWS = [20, 10, 3];
const MOST_SIDE_BY_SIDE = 3;
const MOST_FALLBACK_CHARS = 4000;

const isActions = ({ type }: Element): boolean => type === 'ActionSet';

const isCaption = (element?: Element): boolean => (element?.inlines as JsonObject[] | undefined)?.[0]?.size === CAPTION.size;

/** A column that opens with a caption is a fact: a name over its value. */
const closeToCaption = (element: Element, index: number, [first]: Element[]): Element =>
  index === 1 && isCaption(first) && element.inlines ? { ...element, spacing: 'none' } : element;

function bodyOf({ id, version, surface }: Shown, { language, url, t }: Reader, mostRows: number): Element[] {
  const byId = new Map(surface.components.map((component) => [component.id, component]));
  /** A button may stand before the fields that it sends. */
  const afterwards: (() => void)[] = [];
  let inputs = 0;

  const note = (text: string): Element => plain(text, CAPTION);

  function childrenOf({ children }: Component, place: Place): Element[][] {
    if (!isObject(children)) return (children as string[]).map((child) => draw(child, place));
    const list = place.scope.nested(children.path as string);
    const items = read(place.scope, { path: children.path });
    return (Array.isArray(items) ? items : []).map((_, index) =>
      draw(children.componentId as string, { ...place, scope: list.nested(String(index)) }),
    );
  }

  function rowOf(children: Element[][]): Element[] {
    const parts = children.filter((part) => part.length > 0);
    if (parts.flat().every(isActions)) return actionRows(parts.flat().flatMap(({ actions }) => actions as Element[]));
    return chunksOf(parts, MOST_SIDE_BY_SIDE).map((row) =>
      columns(...row.map((items): [string, Element[]] => [items.every(isActions) ? 'auto' : 'stretch', items])),
    );
  }

  function labelOf(id: unknown, scope: Scope): string {
    const { text, name, child, children = [] } = byId.get(id as string)!;
    const inner = [child, children].flat().filter((id) => typeof id === 'string');
    const words = inner.filter((id) => inner.length === 1 || byId.get(id)!.component !== 'Icon').map((id) => labelOf(id, scope));
    return words.join(' ') || wordsOf(read(scope, text ?? name));
  }

  function actionOf(component: Component, { scope, fields }: Place): Element {
    const { event, functionCall } = component.action as {
      event?: { context?: JsonObject };
      functionCall?: { args: { url: string } };
    };
    const title = labelOf(component.id, scope);
    if (functionCall) {
      const { href, host } = new URL(functionCall.args.url);
      return link(`${title} (${host})`, href);
    }
    const action: Element = { type: 'Action.Execute' };
    afterwards.push(() => {
      const bound = Object.entries(event?.context ?? {}).filter(([, value]) => typeof value === 'object');
      const context = Object.fromEntries(bound.map(([key, value]) => [key, read(scope, value)]));
      const fills = bound.flatMap(([key, value]) => fillsOf(value, [key], scope, fields.flat()));
      markRequired(component, scope, fields.flat());
      const more = {
        style: component.variant === 'primary' ? 'positive' : undefined,
        associatedInputs: fills.length > 0 ? 'auto' : 'none',
      };
      // A card cannot work a value out from what is typed, and must not send one from before.
      const needsWeb = fields.flat().length > 0 && bound.some(([, value]) => isComputed(value));
      Object.assign(
        action,
        needsWeb
          ? link(`${title} ↗`, url)
          : button(title, { display: { id, version, component: component.id, context, fills } }, more),
      );
    });
    return action;
  }

  function table(fields: DisplayField[], rows: JsonObject[]): Element[] {
    const [shownFields, shownRows] = [fields.slice(0, MOST_COLUMNS), rows.slice(0, mostRows)];
    const counted = (text: string, shown: unknown[], all: unknown[]): string[] =>
      shown.length < all.length
        ? [text.replace('{shown}', `${shown.length}`).replace('{all}', all.length.toLocaleString(language))]
        : [];
    const cut = [
      ...counted(t('{shown} of {all} rows'), shownRows, rows),
      ...counted(t('{shown} of {all} columns'), shownFields, fields),
    ];
    return [tableOf(shownFields, shownRows), ...(cut.length > 0 ? [note(cut.join(' · '))] : [])];
  }

  function chart({ x, series, rows, label }: Component, scope: Scope): Element[] {
    const hasTable = surface.components.some((other) => other.component === 'Table' && wordsOf(other.rows) === wordsOf(rows));
    const figures = hasTable
      ? []
      : table([{ field: x as string }, ...(series as DisplayField[])], read(scope, rows) as JsonObject[]);
    return [note([t('The chart is on the web'), wordsOf(label)].filter(Boolean).join(' · ')), ...figures];
  }

  function draw(id: string, place: Place): Element[] {
    const [component, { scope, fields }] = [byId.get(id)!, place];
    const words = (value: unknown): string => wordsOf(read(scope, value));
    if (Object.hasOwn(INPUTS, component.component)) {
      const field = fieldOf(`field${inputs++}`, component, scope);
      markRequired(component, scope, [field]);
      fields.at(-1)!.push(field);
      return [field.element];
    }
    switch (component.component) {
      case 'Text':
      case 'Markdown': {
        const [text, variant = 'body'] = [words(component.text), component.variant];
        if (variant === 'body') return markdown(text);
        return [variant === 'caption' ? note(text) : plain(text.replace(/^#{1,6} /, ''), BOLD)];
      }
      case 'Row':
        return rowOf(childrenOf(component, place));
      case 'Column':
      case 'List':
        return childrenOf(component, place).flat().map(closeToCaption);
      case 'Card':
        return [{ type: 'Container', style: 'emphasis', items: draw(component.child as string, place) }];
      case 'Tabs':
        return (component.tabs as { title: unknown; child: string }[]).flatMap(({ title, child }) => [
          { ...plain(words(title), BOLD), separator: true },
          ...draw(child, place),
        ]);
      case 'Divider':
        return component.axis === 'vertical' ? [] : [{ ...plain(''), separator: true }];
      case 'Button':
        return actionRows([actionOf(component, place)]);
      case 'Modal': {
        const card = cardOf(draw(component.content as string, { scope, fields: [...fields, []] }));
        return actionRows([{ type: 'Action.ShowCard', title: inert(labelOf(component.trigger, scope)), card }]);
      }
      case 'Table':
        return table(component.columns as DisplayField[], read(scope, component.rows) as JsonObject[]);
      case 'Chart':
        return chart(component, scope);
      case 'Icon':
        return [];
      default:
        // An outside address is never fetched: that could carry data out.
        return component.component === 'Image' && /^data:image\/(png|jpeg|gif);base64,/.test(words(component.url))
          ? [{ type: 'Image', url: words(component.url), altText: inert(words(component.description)) }]
          : [note([t('Media, not loaded'), words(component.description)].filter(Boolean).join(' · '))];
    }
  }

  const body = byId.has('root') ? draw('root', { scope: scopeOf(surface, language), fields: [[]] }) : [];
  for (const finish of afterwards) finish();
  return body;
}

export function displayCard(display: Shown, reader: Reader): Element {
  const framed = (body: Element[]): Element =>
    cardOf([
      plain(display.title, HEADING),
      ...body,
      { ...actionRows([link(reader.t('Open on the web'), reader.url)])[0]!, separator: true },
    ]);
  try {
    for (const mostRows of MOST_ROWS) {
      const card = framed(bodyOf(display, reader, mostRows));
      if (fits(card)) return card;
    }
  } catch (error) {
    if (!(error instanceof TooMuchRead)) throw error;
  }
  return framed([plain(clip(display.text, MOST_FALLBACK_CHARS)), plain(reader.t('This is too large to draw here.'), CAPTION)]);
}
