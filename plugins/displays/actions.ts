// What buttons do.
import { isObject, type JsonObject, type PluginInfo, type Surface } from 'ffai-agent/sdk';
import { invalid } from './limits.ts';
import type { Component } from './surface.ts';

/** An event whose name starts so calls that tool, with its context as the input. Any other starts a turn. */
export const TOOL_PREFIX = 'tool:';

interface Action {
  event?: { name: string; context?: JsonObject };
  functionCall?: { call: string; args: { url?: string } };
}

export const actionOf = (component: Component | undefined): Action => component?.action ?? {};

const isBound = (value: unknown): boolean => isObject(value) || (Array.isArray(value) && value.some(isBound));

/** What the display fixed stays as it is stored, whatever was sent. */
export const inputOf = (stored: JsonObject, sent: JsonObject): JsonObject =>
  Object.fromEntries(
    Object.entries(stored)
      .filter(([key, value]) => !isBound(value) || Object.hasOwn(sent, key))
      .map(([key, value]) => [key, isBound(value) ? sent[key] : value]),
  );

export const ownTools = ({ id, manifest }: PluginInfo): string[] =>
  Object.keys(manifest.contributes?.tools ?? {}).map((name) => `${id}_${name}`);

/** A sandbox may not start a turn either: it would be putting words in the member's mouth. */
export function checkActions({ components }: Surface, plugin: PluginInfo): void {
  const own = ownTools(plugin).map((name) => TOOL_PREFIX + name);
  const triggers = new Set(components.map(({ trigger }) => trigger));
  for (const component of components) {
    const { event, functionCall } = actionOf(component);
    const where = `Component "${component.id}": /action`;
    if (
      functionCall &&
      !(functionCall.call === 'openUrl' && /^https?:\/\//i.test(functionCall.args.url!) && URL.canParse(functionCall.args.url!))
    )
      throw invalid(`${where}/functionCall must be openUrl, with an http or https address.`);
    if (event && plugin.lock.runtime === 'isolate' && !own.includes(event.name) && !triggers.has(component.id))
      throw invalid(`${where}/event/name must call one of this sandboxed plugin's own tools.`);
  }
}

/** The button that opens a dialog does nothing else. */
export const eventOf = ({ components }: Surface, id: string): Action['event'] =>
  components.some(({ trigger }) => trigger === id)
    ? undefined
    : actionOf(components.find((component) => component.id === id)).event;
