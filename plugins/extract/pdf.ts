import { fileURLToPath } from 'node:url';
import type { Section } from 'ffai-agent/sdk';
import { getDocumentProxy, getResolvedPDFJS } from 'unpdf';
import { encrypted, scanned } from './limits.ts';

type Page = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>['getPage']>>;

/** Chinese, Japanese and Korean fonts that are not embedded are read through these. */
const CHARACTER_MAPS = fileURLToPath(new URL('cmaps/', import.meta.resolve('pdfjs-dist/package.json')));
/** A scanned page may carry this much real text, such as a page number or the scanner's name. */
const LONGEST_STAMP = 100;
const LEAST_SHARE_OF_PAGE = 0.4;
/** A full line of Chinese ends anywhere, also inside a word. */
const WRAPPED = /(?<=.{19}\p{Script=Han})\n(?=\p{Script=Han})/gu;

// Node.js 20 lacks this, and without it PDF.js lists a page's operations only up to its first font. This thread alone gets it.
(
  ArrayBuffer.prototype as { transferToFixedLength?: (this: ArrayBuffer, length: number) => ArrayBuffer }
).transferToFixedLength ??= function (length) {
  return this.slice(0, length);
};

/** A picture is drawn as a unit square, so the scale in force is its area. No picture has to be decoded for that. */
async function isMostlyPicture(page: Page): Promise<boolean> {
  const [{ OPS }, { fnArray, argsArray }] = await Promise.all([getResolvedPDFJS(), page.getOperatorList()]);
  const { width, height } = page.getViewport({ scale: 1 });
  const saved: number[] = [];
  let area = 1;
  return fnArray.some((operation, at) => {
    if (operation === OPS.save) saved.push(area);
    if (operation === OPS.restore) area = saved.pop() ?? 1;
    if (operation !== OPS.transform) return false;
    const [a, b, c, d] = argsArray[at] as [number, number, number, number];
    area *= Math.abs(a * d - b * c);
    return area > LEAST_SHARE_OF_PAGE * width * height;
  });
}

function gapAt(first: number, last: number): Section {
  const place = first === last ? `page ${first}` : `pages ${first}-${last}`;
  const text = `Could not read ${place}: scanned, a picture or blank. Text in a picture needs text recognition (OCR) first.`;
  return { place, text, isUnread: true };
}

export async function readPdf(bytes: Uint8Array): Promise<Section[]> {
  const options = { verbosity: 0, cMapUrl: CHARACTER_MAPS, cMapPacked: true, maxImageSize: 1 };
  const pdf = await getDocumentProxy(bytes, options).catch((error: Error) => {
    throw error.name === 'PasswordException' ? encrypted() : error;
  });
  const sections: Section[] = [];
  let gap: { first: number; at: number } | undefined;
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const { items } = await page.getTextContent();
    const text = items
      .map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : ''))
      .join('')
      .trim();
    if (text) sections.push({ place: `page ${number}`, text: text.replace(WRAPPED, '') });
    if (!text || (text.length <= LONGEST_STAMP && (await isMostlyPicture(page)))) {
      gap ??= { first: number, at: sections.length };
      sections[gap.at] = gapAt(gap.first, number);
    } else gap = undefined;
    page.cleanup();
  }
  if (sections.every(({ isUnread }) => isUnread)) throw Object.assign(scanned(), { fields: { pages: pdf.numPages } });
  return sections;
}
