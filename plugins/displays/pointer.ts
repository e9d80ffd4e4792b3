// JSON Pointers into a display's data, read as A2UI's renderer reads them.
import { invalid } from './limits.ts';

type Holder = Record<string, unknown>;

const RESERVED = ['__proto__', 'constructor', 'prototype'];

export const isIndex = (step: string): boolean => /^(0|[1-9]\d*)$/.test(step);
const isHolder = (value: unknown): value is Holder => typeof value === 'object' && value !== null;

/** A path that does not start with a slash goes on from `scope`. */
export function stepsOf(path: string, scope: readonly string[] = []): string[] {
  const steps = (path === '.' ? [] : path.split('/'))
    .filter(Boolean)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  if (steps.length > 32 || steps.some((step) => RESERVED.includes(step)))
    throw invalid(`The path ${path.slice(0, 100)} must have at most 32 steps, and none of ${RESERVED.join(', ')}.`);
  return path.startsWith('/') ? steps : [...scope, ...steps];
}

export const valueAt = (data: unknown, steps: readonly string[]): unknown =>
  steps.reduce((holder, step) => (isHolder(holder) && Object.hasOwn(holder, step) ? holder[step] : undefined), data);

/** Changes `data` in place, and returns it or what replaces it. No value removes what is there. */
export function setAt(data: unknown, [step, ...rest]: readonly string[], value: unknown, where: string): unknown {
  if (step === undefined) return value;
  const holder = data ?? (isIndex(step) ? [] : {});
  if (!isHolder(holder)) throw invalid(`${where} leads into a value that is neither an object nor a list.`);
  if (Array.isArray(holder) && !(isIndex(step) && Number(step) <= holder.length))
    throw invalid(`${where} must give an index from 0 to ${holder.length} for the list.`);
  holder[step] = setAt(valueAt(holder, [step]), rest, value, where);
  return holder;
}
