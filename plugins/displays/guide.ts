// What the model reads before it writes A2UI. The lists come from the schemas that its messages are checked against.
import type { JsonSchema } from 'ffai-agent/sdk';
import { CATALOG_ID, COMPONENTS, FUNCTIONS } from './catalog.ts';
import { MOST } from './limits.ts';

interface Shape {
  $ref?: string;
  type?: string;
  enum?: string[];
  items?: Shape;
  oneOf?: Shape[];
  allOf?: Shape[];
  required?: string[];
  properties?: Record<string, Shape>;
}

const COMMON = ['id', 'component', 'accessibility', 'weight'];

function typeOf({ $ref, type, enum: values, items, oneOf, allOf, required, properties }: Shape): string {
  if (properties) {
    const fields = Object.entries(properties).filter(([name]) => !COMMON.includes(name));
    return `{${fields.map(([name, shape]) => `${name}${required?.includes(name) ? '' : '?'}: ${typeOf(shape)}`).join(', ')}}`;
  }
  const first = (oneOf ?? allOf)?.[0];
  return first ? typeOf(first) : items ? `[${typeOf(items)}]` : (values?.join('|') ?? $ref?.split('/').at(-1) ?? type ?? 'any');
}

const listOf = (schemas: Map<unknown, JsonSchema>, pick: (shape: Shape) => Shape): string =>
  [...schemas].map(([name, schema]) => `${String(name)} ${typeOf(pick(schema))}`).join('\n');

export const guide = (): string => `A display is either any of card, chart and table, or A2UI v0.9.1 messages.

card: {text?, facts?: [{label, value}], buttons?: [{label, primary?, tool?, input?, ask?: {field, label}}]}
A button with a tool calls it with input; ask first has the member type one more field. A button with no tool sends you a message.

messages, each with "version": "v0.9.1" and the same surfaceId:
{"createSurface": {"surfaceId", "catalogId": "${CATALOG_ID}"}} starts afresh, and may be left out
{"updateComponents": {"surfaceId", "components": [{"id", "component", ...}]}} adds or replaces components by id; one has the id "root"
{"updateDataModel": {"surfaceId", "path"?, "value"}} sets the data at a JSON Pointer
{"deleteSurface": {"surfaceId"}} clears the display

A Dynamic value is a literal, a DataBinding {"path": "/pointer"} or {"call", "args"}. Bind an input's value to a path.
ChildList is [ids], or {"componentId", "path"} to repeat a component for each item of a list, within which paths are relative.
Action is {"event": {"name", "context"?}}. The name "tool:NAME" calls that tool with the context as its input, and any other sends you the context.
Or it is {"functionCall": {"call": "openUrl", "args": {"url"}}}.
CheckRule is {"condition": DynamicBoolean, "message"}. In formatString, \${/pointer} stands for a value.
Images, video and audio are not loaded. At most ${MOST.components} components, and ${MOST.drawn} with templates expanded.

Components, each with an optional weight in a Row or Column:
${listOf(COMPONENTS, (shape) => shape)}

Functions, with their args:
${listOf(FUNCTIONS, ({ properties }) => properties!.args!)}`;
