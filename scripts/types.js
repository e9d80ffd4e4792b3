// Generates schemas/types from the JSON Schemas. With --check, fails when a generated file is stale.
import { readFile, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { compileFromFile } from 'json-schema-to-typescript';
import { resolveConfig } from 'prettier';

const folder = join(import.meta.dirname, '../schemas');
const style = { ...(await resolveConfig(import.meta.filename)), bracketSpacing: true };

for (const name of (await readdir(folder)).filter((file) => file.endsWith('.schema.json'))) {
  const target = join(folder, 'types', name.replace('.schema.json', '.ts'));
  const bannerComment = `// Generated from schemas/${name} by \`npm run types\`. Do not edit.`;
  const options = { bannerComment, style, additionalProperties: false, unreachableDefinitions: true, ignoreMinAndMaxItems: true };
  const types = await compileFromFile(join(folder, name), { ...options, cwd: folder });
  if (!process.argv.includes('--check')) await writeFile(target, types);
  else if (types !== (await readFile(target, 'utf8'))) {
    console.error(`${target} is stale. Run \`npm run types\`.`);
    process.exitCode = 1;
  }
}
