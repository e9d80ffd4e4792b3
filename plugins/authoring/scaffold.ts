import { existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { PRODUCT_FOLDER, schemas, validatorFor, type JsonSchema } from 'ffai-agent/sdk';

const TEMPLATE = join(import.meta.dirname, 'template');

export function scaffold(folder: string): void {
  const id = basename(folder);
  const problem = validatorFor((schemas.manifest.properties as Record<string, JsonSchema>).id!)(id, 'The name');
  if (problem) throw new Error(`${problem} Try a name such as "tickets".`);
  if (existsSync(folder) && readdirSync(folder).length > 0) throw new Error(`${folder} is not empty. Choose another name.`);
  for (const path of readdirSync(TEMPLATE, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.template'))) {
    // npm leaves a file named .gitignore out of a package.
    const target = join(folder, path.replace(/\.template$/, '').replace(/^gitignore/, '.gitignore'));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, readFileSync(join(TEMPLATE, path), 'utf8').replaceAll('PLUGIN_ID', id));
  }
}

/** Where npm has not installed the product above the folder, this copy stands in, with its `ffai` command. */
export function linkProduct(folder: string): void {
  const searched = createRequire(join(folder, 'plugin.json')).resolve.paths('ffai-agent') ?? [];
  if (searched.some((path) => existsSync(join(path, 'ffai-agent')))) return;
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  symlinkSync(PRODUCT_FOLDER, join(folder, 'node_modules/ffai-agent'), 'junction');
  if (!existsSync(join(folder, 'node_modules/.bin/ffai')))
    symlinkSync('../ffai-agent/bin/ffai.js', join(folder, 'node_modules/.bin/ffai'));
}
