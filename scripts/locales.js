// Checks that each text of a plugin's screens has its Chinese, and that no translation is left over.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { root, sources } from './sources.js';

const KIT = 'sdk/ui';
const read = (path) => readFileSync(join(root, path), 'utf8');
const jsonAt = (path) => (existsSync(join(root, path)) ? JSON.parse(read(path)) : {});
const folderOf = (path) => path.split(/[\\/]/).slice(0, 2).join('/');
const stringsIn = (value) => (typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn));
const blanksIn = (text) => String(text.match(/\{+\w+\}+/g)?.sort());

/** What a screen passes to `t`, or with `isAny` every string. */
function textsIn(path, isAny) {
  const texts = [];
  (function visit(node) {
    if (ts.isCallExpression(node) && node.expression.text === 't' && ts.isStringLiteralLike(node.arguments[0]))
      texts.push(node.arguments[0].text);
    if (isAny && ts.isStringLiteralLike(node)) texts.push(node.text);
    ts.forEachChild(node, visit);
  })(ts.createSourceFile(path, read(path), ts.ScriptTarget.Latest));
  return texts;
}

const screens = sources().filter((path) => /[\\/]ui[\\/].*\.tsx?$/.test(path));
const code = sources().filter((path) => path.endsWith('.ts') && !screens.includes(path));
const [common, everywhere] = [jsonAt(`${KIT}/locales/zh.json`), screens.flatMap((path) => textsIn(path))];
const faults = [
  ...new Set(
    sources()
      .filter((path) => path.endsWith('plugin.json'))
      .map(folderOf),
  ),
  KIT,
].flatMap((folder) => {
  const [file, manifest] = [`${folder}/locales/zh.json`, jsonAt(`${folder}/plugin.json`)];
  const [zh, { pages = {}, tools = {} } = {}] = [jsonAt(file), manifest.contributes];
  const shown = screens.filter((path) => folderOf(path) === folder).flatMap((path) => textsIn(path));
  const inCode = code.filter((path) => folderOf(path) === folder).flatMap((path) => textsIn(path, true));
  const served = [
    ...Object.values(pages).map(({ title }) => title),
    ...Object.values(tools).map(({ preview }) => preview),
  ].filter(Boolean);
  const known = new Set([...(folder === KIT ? everywhere : shown), ...stringsIn(manifest), ...inCode]);
  return [
    ...[...shown.filter((text) => !common[text]), ...served]
      .filter((text) => !zh[text])
      .map((text) => `${file} lacks ${JSON.stringify(text)}`),
    ...Object.keys(zh)
      .filter((text) => !known.has(text))
      .map((text) => `${file} has the unused ${JSON.stringify(text)}`),
    ...Object.keys(zh)
      .filter((text) => blanksIn(text) !== blanksIn(zh[text]))
      .map((text) => `${file} changes the blanks of ${JSON.stringify(text)}`),
  ];
});
for (const fault of new Set(faults)) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
