// A display's bindings and formats, worked out by A2UI's own library.
import {
  Catalog,
  DataContext,
  ExpressionParser,
  FormatStringApi,
  SurfaceModel,
  createBasicCatalogFunctions,
  createFunctionImplementation,
} from '@a2ui/web_core/v0_9';
import type { Surface } from 'ffai-agent/sdk';

export type Scope = DataContext;

const MOST_CHARS = 2000;

/** A template can bind to the same large value many times over. */
export class TooMuchRead extends Error {}

export const wordsOf = (value: unknown): string =>
  typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value);

export const read = (scope: Scope, value: unknown): unknown => scope.resolveDynamicValue(value as never);

/** A template can come from the data, so the standard one could be made to expand itself without end. */
const formatString = createFunctionImplementation(FormatStringApi, ({ value }, scope) => {
  if (value.length > MOST_CHARS || value.includes('formatString')) return value.slice(0, MOST_CHARS);
  return new ExpressionParser()
    .parse(value)
    .reduce((text: string, part) => (text.length < MOST_CHARS ? text + wordsOf(read(scope, part)) : text), '')
    .slice(0, MOST_CHARS);
});

/** Without `regex`, which could hold the server up. */
export function scopeOf({ data }: Surface, locale: string): Scope {
  const functions = createBasicCatalogFunctions({ locale }).filter(
    ({ name }) => !['regex', 'formatString', 'openUrl'].includes(name),
  );
  const surface = new SurfaceModel('card', new Catalog('card', [], [...functions, formatString]));
  surface.dataModel.set('/', data ?? {});
  const get = surface.dataModel.get.bind(surface.dataModel);
  let left = 4 * wordsOf(data).length + 200_000;
  surface.dataModel.get = (path): unknown => {
    if (left < 0 || (left -= wordsOf(get(path)).length) < 0) throw new TooMuchRead();
    return get(path);
  };
  return new DataContext(surface, '/');
}

/** From the root of the data. */
export const stepsTo = (scope: Scope, path: string): string[] =>
  scope
    .nested(path)
    .path.split('/')
    .filter(Boolean)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
