import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { newFolder } from './storage.js';

/** A plugin's folder with this manifest and code. */
export function pluginFolder(manifest, code, files = {}) {
  const folder = newFolder();
  const whole = { version: '1.0.0', sdk: 1, description: 'For tests.', main: 'index.js', ...manifest };
  for (const [path, text] of Object.entries({ 'plugin.json': JSON.stringify(whole), 'index.js': code, ...files })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

export const tool = (effect = 'read', more) => ({ description: 'For tests.', effect, input: { type: 'object' }, ...more });
