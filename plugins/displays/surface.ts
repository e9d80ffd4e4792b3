// From A2UI messages to what they add up to, and back.
import type { Surface } from 'ffai-agent/sdk';
import { CATALOG_ID, CATALOG_IDS, checkMessage } from './catalog.ts';
import { MOST, invalid } from './limits.ts';
import { setAt, stepsOf } from './pointer.ts';

export type Component = Surface['components'][number];

interface Message {
  createSurface?: { surfaceId: string; catalogId: string };
  updateComponents?: { surfaceId: string; components: Component[] };
  updateDataModel?: { surfaceId: string; path?: string; value?: unknown };
  deleteSurface?: { surfaceId: string };
}

const version = 'v0.9.1';

function checkSize(components: unknown, where: string): void {
  if (
    Array.isArray(components) &&
    (components.length > MOST.components || JSON.stringify(components).length > MOST.componentChars)
  )
    throw invalid(
      `${where} must have at most ${MOST.components} components, in ${MOST.componentChars} characters. Use a template or a Table.`,
    );
}

/** Changes `before`. A display is one surface, so the messages' own id for it is not kept. */
export function applyMessages(messages: readonly Message[], before?: Surface): Surface {
  const components = new Map(before?.components.map((component) => [component.id, component]));
  let data: unknown = before?.data;
  let surfaceId: string | undefined;
  checkSize(
    messages.flatMap((message) => message.updateComponents?.components ?? []),
    '/messages',
  );
  for (const [index, message] of messages.entries()) {
    const path = `/messages/${index}`;
    const problem = checkMessage(message, path);
    if (problem) throw invalid(problem);
    const { createSurface, updateComponents, updateDataModel, deleteSurface } = message;
    const named = (createSurface ?? updateComponents ?? updateDataModel ?? deleteSurface)!.surfaceId;
    if ((surfaceId ??= named) !== named)
      throw invalid(`${path} must have the first message's surfaceId: a display is one surface.`);
    if (createSurface && !CATALOG_IDS.includes(createSurface.catalogId))
      throw invalid(`${path}/createSurface/catalogId must be "${CATALOG_ID}".`);
    if (createSurface || deleteSurface) {
      components.clear();
      data = undefined;
    }
    for (const component of updateComponents?.components ?? []) components.set(component.id, component);
    if (updateDataModel)
      data = setAt(
        data,
        stepsOf(updateDataModel.path ?? '/'),
        structuredClone(updateDataModel.value),
        `${path}/updateDataModel/path`,
      );
  }
  if (!components.has('root') && !messages.at(-1)?.deleteSurface)
    throw invalid('/messages must give a component with the id "root".');
  const surface = { components: [...components.values()], data: data ?? {} };
  checkSize(surface.components, 'The display');
  if (JSON.stringify(surface).length > MOST.chars)
    throw invalid(`The display must have at most ${MOST.chars} characters of JSON.`);
  return surface;
}

export const messagesOf = ({ components, data }: Surface, surfaceId: string): object[] => [
  { version, createSurface: { surfaceId, catalogId: CATALOG_ID } },
  ...(components.length === 0
    ? [{ version, deleteSurface: { surfaceId } }]
    : [
        { version, updateDataModel: { surfaceId, value: data } },
        { version, updateComponents: { surfaceId, components } },
      ]),
];
