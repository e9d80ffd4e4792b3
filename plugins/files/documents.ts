// The text of documents, tables and plain text.
import { Problem, decodeText, estimateTokens, isProblem, type Extract, type Section } from 'ffai-agent/sdk';
import type { Content, Native } from './content.ts';
import { NATIVE_LIMITS, fitsRequest, tooLarge } from './limits.ts';

const PDF = 'application/pdf';
/** A vendor shows the model a picture of each page, beside its text. */
const TOKENS_A_PAGE = 1600;

export const contentOf = (type: string, sections: readonly Section[]): Content => ({
  type,
  text: sections.map(({ place, text }) => (place === 'start' ? text : `[${place}]\n${text}`)).join('\n\n'),
  warnings: sections.filter(({ isUnread }) => isUnread).map(({ text }) => text),
});

export async function readPdf(extract: Extract, bytes: Buffer): Promise<Content> {
  // One that only forbids printing or copying opens here, but vendors refuse it.
  const isProtected = /\/Encrypt\s*(\d+\s+\d+\s+R|<<)/.test(bytes.toString('latin1'));
  function nativeOf(pages: number, text = ''): Native | undefined {
    const tokens = pages * TOKENS_A_PAGE + estimateTokens(text);
    const native = { capability: 'pdf', type: PDF, files: 1, bytes: bytes.length, pages, tokens } as const;
    return !isProtected && fitsRequest(native) ? native : undefined;
  }
  try {
    const sections = await extract.sections('.pdf', bytes);
    const pages = sections.reduce((last, { place }) => Math.max(last, Number(/\d+$/.exec(place)![0])), 0);
    const content = contentOf(PDF, sections);
    return { ...content, native: nativeOf(pages, content.text) };
  } catch (error) {
    const { pages } = ((isProblem(error) && error.fields) || {}) as { pages?: number };
    if (!pages || isProtected) throw error;
    const native = nativeOf(pages);
    if (native) return { type: PDF, native, warnings: ['The PDF holds no text, so only a model that takes PDFs can read it.'] };
    throw tooLarge(`Models take a scanned PDF of at most ${NATIVE_LIMITS}. Split it, or run text recognition (OCR) on it first.`);
  }
}

/** Not through `extract`, which tidies away the indentation that code needs. */
export async function readText(extract: Extract, name: string, bytes: Buffer, charset?: string): Promise<Content> {
  const text = await decodeText(bytes, charset);
  if (!/\S/.test(text)) throw new Problem(400, 'no_text', 'The file is empty.');
  if (!/\.[ct]sv$/i.test(name)) return { type: 'text/plain', text };
  try {
    return contentOf('text/csv', await extract.sections(name, bytes, charset));
  } catch (error) {
    if (!isProblem(error) || error.status >= 500) throw error;
    const reason = error.status === 413 ? 'The table is very large.' : error.message;
    return { type: 'text/csv', text, warnings: [`${reason} It is read as plain text.`] };
  }
}
