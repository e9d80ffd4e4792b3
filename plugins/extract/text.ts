import { decodeText, readCsv, type Section } from 'ffai-agent/sdk';
import { Outline } from './outline.ts';
import { runsOf } from './runs.ts';
import { sectionsOfTable } from './table.ts';

export async function readTable(bytes: Uint8Array, charset?: string): Promise<Section[]> {
  return sectionsOfTable((await readCsv(bytes, charset)).rows);
}

export async function readText(bytes: Uint8Array, charset?: string): Promise<Section[]> {
  const lines = (await decodeText(bytes, charset))
    .split('\n')
    .flatMap((text, index) => (text.trim() ? { number: index + 1, text } : []));
  return runsOf('line', lines);
}

export async function readMarkdown(bytes: Uint8Array, charset?: string): Promise<Section[]> {
  const text = await decodeText(bytes, charset);
  const frontMatter = /^---\n(?=[\w-]+:)[^]*?\n---\n/.exec(text)?.[0] ?? '';
  const lines = text.slice(frontMatter.length).split('\n');
  const outline = new Outline();
  outline.line(frontMatter.slice(4, -4));
  let fence: string | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index]!;
    const mark = /^ {0,3}(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    const hashes = /^ {0,3}(#{1,6})[ \t]/.exec(line);
    const underline = /^ {0,3}(=+|-{2,}) *$/.exec(lines[index + 1] ?? '')?.[1];
    if (fence || mark) {
      fence = !fence ? mark : mark?.startsWith(fence) ? undefined : fence;
      outline.line(line);
    } else if (hashes) {
      outline.heading(hashes[1]!.length, line.slice(hashes[0].length).trim().replace(/ #+$/, ''));
    } else if (underline && /^[^\s>|*+-]/.test(line) && !lines[index - 1]?.trim()) {
      outline.heading(underline.startsWith('=') ? 1 : 2, line.trim());
      index++;
    } else outline.line(line);
  }
  return outline.sections();
}
