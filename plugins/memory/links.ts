// Names, and the [[links]] between them.
import { Problem, searchTextOf } from 'ffai-agent/sdk';
import type { Memory } from './entities.ts';

const NAME = /^[\p{L}\p{N}][^\p{Cc}\p{Cs}\p{Zl}\p{Zp}[\]|]{0,79}$/u;
const LINK = /\[\[([^[\]|\n]+)(?:\|[^[\]\n]*)?\]\]/g;

export const keyOf = (name: string): string => searchTextOf(name).trim();

export function checkName(name: string): void {
  if (!NAME.test(name))
    throw new Problem(
      400,
      'invalid_name',
      'A name starts with a letter or a digit, is one line of at most 80 characters, and has no [, ] or |.',
    );
}

/** Each name once. `[[name|other words]]` links to the name. */
export function linksIn(body: string): string[] {
  const names = [...body.matchAll(LINK)].map(([, name]) => name!.trim()).filter((name) => NAME.test(name));
  return [...new Map(names.map((name) => [keyOf(name), name])).values()];
}

export const referenceTo = ({ name, member }: Memory): { name: string; scope: 'member' | 'organisation' } => ({
  name,
  scope: member ? 'member' : 'organisation',
});

/** A member's link leads to their own memory, or else the organisation's. The organisation's leads only to its own. */
export function linksOf(memory: Memory, visible: readonly Memory[]): object {
  const byKey = new Map(visible.map((other) => [`${other.owner} ${other.key}`, other]));
  const follow = ({ owner, org }: Memory, name: string): Memory | undefined =>
    byKey.get(`${owner} ${keyOf(name)}`) ?? byKey.get(`${org} ${keyOf(name)}`);
  return {
    links: memory.links.flatMap((name) => follow(memory, name) ?? []).map(referenceTo),
    missingLinks: memory.links.filter((name) => !follow(memory, name)),
    backlinks: visible.filter((other) => other.links.some((name) => follow(other, name) === memory)).map(referenceTo),
  };
}
