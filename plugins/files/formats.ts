// Tells what a file is from its bytes.
import { isUtf8 } from 'node:buffer';
import { Problem, type Extract } from 'ffai-agent/sdk';
import type { Content } from './content.ts';
import { contentOf, readPdf, readText } from './documents.ts';
import { unsupported } from './limits.ts';
import { readAudio, readImage } from './media.ts';

const TAKEN = 'Attach an image, MP3 or WAV audio, a PDF, a .docx or .xlsx file, or text.';
const OFFICE = 'application/vnd.openxmlformats-officedocument';
/** Those that `extract` reads, each with the part that marks it. */
const PACKAGES = [
  { ending: '.docx', part: 'word/document', type: `${OFFICE}.wordprocessingml.document` },
  { ending: '.xlsx', part: 'xl/workbook.xml', type: `${OFFICE}.spreadsheetml.sheet` },
];
const ADVICE: [type: RegExp, advice: string][] = [
  [/^image\//, 'Save it as JPEG or PNG.'],
  [/^audio\//, 'Save it as MP3 or WAV.'],
  [/^video\//, 'Attach still pictures from it, or its sound as MP3.'],
  [/presentation|powerpoint|opendocument|epub/, 'Save it as PDF, .docx or .xlsx.'],
  [/zip|tar|rar|7z|xz|zstd/, 'Unpack it, and attach the files in it.'],
];

export async function readContent(extract: Extract, name: string, bytes: Buffer, charset?: string): Promise<Content> {
  const { fileTypeFromBuffer } = await import('file-type');
  const { ext, mime = '' } = (await fileTypeFromBuffer(bytes)) ?? {};
  if (ext === 'pdf') return readPdf(extract, bytes);
  // Before the signatures, some of which are two letters that a text can start with.
  const isUtf16 = ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2));
  if (isUtf16 || (!bytes.includes(0) && (charset || isUtf8(bytes)))) return readText(extract, name, bytes, charset);

  if (/^image\/(a?png|jpeg|gif|webp)$/.test(mime)) return readImage(bytes, mime.replace('apng', 'png'));
  if (ext === 'wav' || ext === 'mp3') return readAudio(bytes, ext === 'wav' ? 'audio/wav' : 'audio/mpeg');
  // Not every program writes the list of types by which `file-type` knows a package.
  const office = /^(zip|(doc|dot|xls|xlt)[xm])$/.test(ext ?? '')
    ? (PACKAGES.find(({ type }) => mime === type) ?? PACKAGES.find(({ part }) => bytes.includes(part)))
    : undefined;
  if (office) return contentOf(office.type, await extract.sections(office.ending, bytes));
  if (ext === 'cfb') {
    throw bytes.includes('EncryptedPackage', 0, 'utf16le')
      ? new Problem(400, 'encrypted_file', 'The file is encrypted. Attach a copy without the password.')
      : unsupported('Old Office formats cannot be read. Save the file as .docx, .xlsx or PDF.');
  }
  if (!bytes.includes(0) || (!ext && charset)) return readText(extract, name, bytes, charset);
  const advice = ADVICE.find(([type]) => type.test(mime))?.[1] ?? TAKEN;
  throw unsupported(`Models cannot read ${ext ? `.${ext} files` : 'this kind of file'}. ${advice}`);
}
