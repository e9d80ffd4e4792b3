import type { Section } from 'ffai-agent/sdk';
import { unreadable } from './limits.ts';

type Reader = (bytes: Uint8Array, charset?: string) => Promise<Section[]>;

const markdown = async (): Promise<Reader> => (await import('./text.js')).readMarkdown;
const html = async (): Promise<Reader> => (await import('./html.js')).readHtml;
const csv = async (): Promise<Reader> => (await import('./text.js')).readTable;

const READERS = new Map<string, () => Promise<Reader>>([
  ['md', markdown],
  ['markdown', markdown],
  ['txt', async () => (await import('./text.js')).readText],
  ['html', html],
  ['htm', html],
  ['pdf', async () => (await import('./pdf.js')).readPdf],
  ['docx', async () => (await import('./office.js')).readWord],
  ['xlsx', async () => (await import('./office.js')).readExcel],
  ['csv', csv],
  ['tsv', csv],
]);

/** What loads the reader for a file of this name. */
export function formatOf(name: string): () => Promise<Reader> {
  const ending = /\.(\w+)$/.exec(name.trim())?.[1]?.toLowerCase() ?? '';
  const load = READERS.get(ending);
  if (load) return load;
  throw unreadable(
    ['doc', 'xls'].includes(ending)
      ? `The old .${ending} format cannot be read. Save the file as .${ending}x.`
      : `The file's name must end in one of: ${[...READERS.keys()].map((known) => `.${known}`).join(', ')}.`,
    'unsupported_format',
  );
}
