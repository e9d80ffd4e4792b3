import { readFileSync } from 'node:fs';
import { validatorFor, type Display, type JsonSchema, type PluginInfo, type Surface } from 'ffai-agent/sdk';
import { checkActions } from './actions.ts';
import { fallbackOf } from './fallback.ts';
import { layOut } from './layout.ts';
import { invalid } from './limits.ts';
import { surfaceOf } from './parts.ts';
import { applyMessages, messagesOf } from './surface.ts';

export interface Built {
  title: string;
  text: string;
  surface: Surface;
}

const SCHEMA = JSON.parse(readFileSync(new URL('schemas/display.json', import.meta.url), 'utf8')) as JsonSchema;

/** Checks all of a display, or throws the path and the rule that it breaks. Its `messages` go on from `before`. */
export function build(given: unknown, author: PluginInfo, before?: Surface): Built {
  const problem = validatorFor(SCHEMA)(given);
  if (problem) throw invalid(problem);
  const display = given as Display;
  const { title, text, messages, card, cards, chart, table } = display;
  if (!messages === !(card ?? cards ?? chart ?? table))
    throw invalid('/ must have either messages, or any of card, chart and table.');
  const surface = messages ? applyMessages(messages, before) : applyMessages(messagesOf(surfaceOf(display), 'parts'));
  checkActions(surface, author);
  const drawn = layOut(surface);
  return { title, text: text ?? (fallbackOf(drawn) || title), surface };
}
