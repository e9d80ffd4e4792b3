import type { Section } from 'ffai-agent/sdk';
import { strFromU8, strToU8, unzipSync, zipSync, type UnzipFileInfo, type Unzipped } from 'fflate';
import { MB, MOST_UNPACKED_MB, encrypted, scanned, tooLarge, unreadable } from './limits.ts';
import { sectionsOfTable } from './table.ts';

const MOST_PARTS = 10_000;
const WORKBOOK = 'xl/workbook.xml';
const HIDDEN_SHEET = /<(?:\w+:)?sheet\s[^<]*?\bstate=["'](?:hidden|veryHidden)["'][^<]*(?:<\/(?:\w+:)?sheet>)?/g;

const isXml = ({ name }: UnzipFileInfo): boolean => /\.(xml|rels)$/i.test(name);

/** The file's XML parts alone. None is unpacked past the size that it declares, so their sum is a true bound. */
function partsOf(bytes: Uint8Array): Unzipped {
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
  return unzipSync(bytes, { filter: isXml });
}

const packed = (parts: Unzipped): Buffer => Buffer.from(zipSync(parts, { level: 0 }));

export async function readWord(bytes: Uint8Array): Promise<Section[]> {
  const buffer = packed(partsOf(bytes));
  const [{ default: mammoth }, { sectionsOfHtml }] = await Promise.all([import('mammoth'), import('./html.js')]);
  const convertImage = mammoth.images.imgElement(() => Promise.resolve({ src: '' }));
  const { value: html } = await mammoth.convertToHtml({ buffer }, { convertImage, includeEmbeddedStyleMap: false });
  const sections = sectionsOfHtml(html);
  if (html.includes('<img') && !sections.some(({ text }) => text.trim())) throw scanned();
  return sections;
}

/** Hidden sheets are left out, since whoever shares a workbook may not know what they hold. */
export async function readExcel(bytes: Uint8Array): Promise<Section[]> {
  const parts = partsOf(bytes);
  const workbook = strFromU8(parts[WORKBOOK]!);
  const visible = workbook.replace(HIDDEN_SHEET, '');
  const { default: readSheets } = await import('read-excel-file/node');
  const sheets = await readSheets(packed({ ...parts, [WORKBOOK]: strToU8(visible) }));
  const sections = sheets.flatMap(({ sheet, data }) => sectionsOfTable(data, sheet));
  if (visible === workbook) return sections;
  return [
    ...sections,
    { place: 'hidden sheets', text: 'Hidden sheets were left out. Unhide them to have them read.', isUnread: true },
  ];
}
