// Tells what a file is from its bytes.
import { isUtf8 } from 'node:buffer';
import { Problem, type Extract } from 'ffai-agent/sdk';
import type { Content } from './content.ts';
import { contentOf, readPdf, readText } from './documents.ts';
import { unsupported } from './limits.ts';
import { readAudio, readImage } from './media.ts';

const TAKEN = 'Attach an image, MP3 or WAV audio, a PDF, a .docx or .xlsx file, or text.';
const MOST_PARTS = 10_000;
const OFFICE = 'application/vnd.openxmlformats-officedocument';
/** Those that `extract` reads, each with the part that marks it. */
const PACKAGES = [
  { ending: '.docx', part: /^word\/document\d*\.xml$/, type: `${OFFICE}.wordprocessingml.document` },
  { ending: '.xlsx', part: /^xl\/workbook\.xml$/, type: `${OFFICE}.spreadsheetml.sheet` },
];
const ADVICE: [type: RegExp, advice: string][] = [
  [/^image\//, 'Save it as JPEG or PNG.'],
  [/^audio\//, 'Save it as MP3 or WAV.'],
  [/^video\//, 'Attach still pictures from it, or its sound as MP3.'],
  [/presentation|powerpoint|opendocument|epub/, 'Save it as PDF, .docx or .xlsx.'],
  [/zip|tar|rar|7z|xz|zstd/, 'Unpack it, and attach the files in it.'],
];

/** By the names of its parts, since not every program writes the list of types that `file-type` looks for. Nothing is unpacked. */
async function packageOf(zip: Buffer): Promise<(typeof PACKAGES)[number] | undefined> {
  const { unzipSync } = await import('fflate');
  const names: string[] = [];
  try {
    unzipSync(zip, {
      filter({ name }) {
        if (names.push(name) > MOST_PARTS) throw new RangeError('Too many parts.');
        return false;
      },
    });
  } catch {
    throw new Problem(400, 'invalid_file', `The file is damaged, or is a large archive. ${TAKEN}`);
  }
  return PACKAGES.find(({ part }) => names.some((name) => part.test(name)));
}

export async function readContent(extract: Extract, name: string, bytes: Buffer, charset?: string): Promise<Content> {
  const { fileTypeFromBuffer } = await import('file-type');
  const { ext, mime = '' } = (await fileTypeFromBuffer(bytes)) ?? {};
  if (ext === 'pdf') return readPdf(extract, bytes);
  // Before the signatures, some of which are two letters that a text can start with.
  const isUtf16 = ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2));
  if (isUtf16 || (!bytes.includes(0) && (charset || isUtf8(bytes)))) return readText(extract, name, bytes, charset);

  if (/^image\/(a?png|jpeg|gif|webp)$/.test(mime)) return readImage(bytes, mime.replace('apng', 'png'));
  if (ext === 'wav' || ext === 'mp3') return readAudio(bytes, ext === 'wav' ? 'audio/wav' : 'audio/mpeg');
  const office = bytes.toString('hex', 0, 4) === '504b0304' ? await packageOf(bytes) : undefined;
  if (office) return contentOf(office.type, await extract.sections(office.ending, bytes));
  if (ext === 'cfb') {
    throw bytes.includes('EncryptedPackage', 0, 'utf16le')
      ? new Problem(400, 'encrypted_file', 'The file is encrypted. Attach a copy without the password.')
      : unsupported('Old Office formats cannot be read. Save the file as .docx, .xlsx or PDF.');
  }
  if (!bytes.includes(0) || (!ext && charset)) return readText(extract, name, bytes, charset);
  if (!ext) throw unsupported(`The file is in no known format, and holds NUL bytes, which text does not. ${TAKEN}`);
  const advice = ADVICE.find(([type]) => type.test(mime))?.[1] ?? TAKEN;
  throw unsupported(`Models cannot read .${ext} files. ${advice}`);
}
