import { fileURLToPath } from 'node:url';
import type { Section } from 'ffai-agent/sdk';
import { getDocumentProxy } from 'unpdf';
import { encrypted, unreadable } from './limits.ts';

/** Chinese, Japanese and Korean fonts that are not embedded are read through these. */
const CHARACTER_MAPS = fileURLToPath(new URL('cmaps/', import.meta.resolve('pdfjs-dist/package.json')));

export async function readPdf(bytes: Uint8Array): Promise<Section[]> {
  const pdf = await getDocumentProxy(bytes, { verbosity: 0, cMapUrl: CHARACTER_MAPS, cMapPacked: true }).catch((error: Error) => {
    throw error.name === 'PasswordException' ? encrypted() : error;
  });
  const sections: Section[] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const { items } = await page.getTextContent();
    const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
    sections.push({ place: `page ${number}`, text });
    page.cleanup();
  }
  if (sections.some(({ text }) => text.trim())) return sections;
  throw unreadable('The PDF holds no text, so it is probably scanned. Run text recognition (OCR) on it first.', 'no_text');
}
