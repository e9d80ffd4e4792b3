import type { Section } from 'ffai-agent/sdk';
import { unzipSync, zipSync, type UnzipFileInfo } from 'fflate';
import { MB, MOST_UNPACKED_MB, encrypted, tooLarge, unreadable } from './limits.ts';
import { sectionsOfTable } from './table.ts';

const MOST_PARTS = 10_000;

const isXml = ({ name }: UnzipFileInfo): boolean => /\.(xml|rels)$/i.test(name);

/** The file's XML parts alone, in a new zip. None is unpacked past the size that it declares, so their sum is a true bound. */
function repacked(bytes: Uint8Array): Buffer {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (file.toString('hex', 0, 4) === 'd0cf11e0') {
    throw file.includes('EncryptedPackage', 0, 'utf16le')
      ? encrypted()
      : unreadable('The file is encrypted, or in an old Office format. Save it as .docx or .xlsx, without a password.');
  }
  let [size, parts] = [0, 0];
  unzipSync(bytes, {
    filter(part) {
      if (isXml(part)) size += Math.max(part.originalSize, part.size);
      if (size > MOST_UNPACKED_MB * MB) throw tooLarge(`The file unpacks to more than ${MOST_UNPACKED_MB} MB.`);
      if (++parts > MOST_PARTS) throw tooLarge(`The file has more than ${MOST_PARTS.toLocaleString('en')} parts.`);
      return false;
    },
  });
  return Buffer.from(zipSync(unzipSync(bytes, { filter: isXml }), { level: 0 }));
}

export async function readWord(bytes: Uint8Array): Promise<Section[]> {
  const buffer = repacked(bytes);
  const [{ default: mammoth }, { sectionsOfHtml }] = await Promise.all([import('mammoth'), import('./html.js')]);
  const convertImage = mammoth.images.imgElement(() => Promise.resolve({ src: '' }));
  return sectionsOfHtml((await mammoth.convertToHtml({ buffer }, { convertImage, includeEmbeddedStyleMap: false })).value);
}

export async function readExcel(bytes: Uint8Array): Promise<Section[]> {
  const buffer = repacked(bytes);
  const { default: readSheets } = await import('read-excel-file/node');
  return (await readSheets(buffer)).flatMap(({ sheet, data }) => sectionsOfTable(data, sheet));
}
