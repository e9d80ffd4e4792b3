import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { calls } from './lab.js';
import { corpus } from './needs.js';

const version = 'v0.9.1';

export const messagesOf = (components, value) => [
  { version, updateComponents: { surfaceId: 's', components } },
  ...(value ? [{ version, updateDataModel: { surfaceId: 's', value } }] : []),
];

export const text = (id, words) => ({ id, component: 'Text', text: words });
export const column = (id, children) => ({ id, component: 'Column', children });

/** The turn in which the model makes one call. */
export function turnOf(lab, name, input, session = lab.session) {
  lab.model.script(calls([name, input]), 'Done.');
  return session.say();
}

export const filesOf = (folder) =>
  readdirSync(join(corpus, 'a2ui', folder)).map((name) => [name, readFileSync(join(corpus, 'a2ui', folder, name), 'utf8')]);

export const streams = () =>
  filesOf('streams').map(([name, lines]) => [
    name,
    lines
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ]);
