import { hash } from 'node:crypto';
import { memoise, type ToolDefinition, type Wire } from 'ffai-agent/sdk';
import { adapt } from './schema.ts';

/** Vendors take only these characters in a tool's name. Any other name gets an alias, which `namesIn` reverses. */
export const aliasOf = (name: string): string =>
  /^[A-Za-z_][\w-]{0,63}$/.test(name)
    ? name
    : `${name.replace(/^[^A-Za-z]|[^\w-]/g, '_').slice(0, 55)}_${hash('sha256', name).slice(0, 8)}`;

export const namesIn = memoise((offered: readonly ToolDefinition[]) => new Map(offered.map(({ name }) => [aliasOf(name), name])));

/** Nine letters and digits: the one form of id that every vendor accepts. */
export const callId = (id: string): string => Number.parseInt(id.slice(-12), 16).toString(36).padStart(9, '0').slice(-9);

/** Vendors refuse JSON that holds a lone surrogate, and would go on refusing the session that has one. */
export function json(value: unknown): string {
  const text = JSON.stringify(value);
  // Only a lone surrogate is written as such an escape. Backslashes are matched in pairs, so that none is taken for its start.
  return text.includes('\\ud') ? text.replace(/\\\\|\\ud[89a-f]../g, (found) => (found.length > 2 ? '\ufffd' : found)) : text;
}

/** Not `Buffer.from`, whose results share a pool: each one that is kept would keep a whole slab alive. */
const utf8 = new TextEncoder();

export const items: Wire['items'] = (list) => utf8.encode(list.map((item) => `,${json(item)}`).join(''));

export const tools: Wire['tools'] = (shape, plainSchemas = false) => {
  const one = memoise(({ name, description, input }: ToolDefinition) =>
    json(shape({ name: aliasOf(name), description, input: adapt(input, plainSchemas) })),
  );
  return memoise((offered) => utf8.encode(offered.map(one).join()));
};
