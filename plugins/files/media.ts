// Images and audio, in a form that vendors take. One that they refuse would fail every later turn too.
import { Problem } from 'ffai-agent/sdk';
import type { Content } from './content.ts';
import { MB, MOST_NATIVE, NO_LOAD, fitsRequest, tooLarge, unsupported } from './limits.ts';

const MOST_MEGAPIXELS = 120;
const LONGEST_SIDE = 2000;
const NARROWEST_LEGIBLE = 500;
const MOST_PNG_BYTES = 2 * MB;
const PIXELS_A_TOKEN = 750;
const AUDIO_TOKENS_A_SECOND = 32;
const USUAL_MP3_BYTES_A_SECOND = 16_000;
/** Integers, floats, and the extensible header that recorders write for either. */
const PLAIN_WAV = [1, 3, 0xfffe];

function damaged(): never {
  throw new Problem(400, 'invalid_file', 'The image is damaged or incomplete. Save it again as PNG or JPEG.');
}

/** Every image is drawn again, which proves it whole and leaves out where it was taken. */
export async function readImage(bytes: Buffer, type: string): Promise<Content> {
  const { default: sharp } = await import('sharp');
  const image = sharp(bytes, { limitInputPixels: false, failOn: 'error' });
  const { width, height, pages: frames = 1 } = await image.metadata().catch(damaged);
  if (width * height > MOST_MEGAPIXELS * 1e6)
    throw tooLarge(`The image has more than ${MOST_MEGAPIXELS} megapixels. Save a smaller copy.`);
  image.rotate().resize(LONGEST_SIDE, LONGEST_SIDE, { fit: 'inside', withoutEnlargement: true });
  const png = type === 'image/jpeg' ? undefined : await image.clone().png().toBuffer({ resolveWithObject: true }).catch(damaged);
  const { data: copy, info } =
    png && png.data.length <= MOST_PNG_BYTES
      ? png
      : await image.flatten({ background: 'white' }).jpeg({ quality: 85 }).toBuffer({ resolveWithObject: true }).catch(damaged);
  const warnings = [];
  if (frames > 1) warnings.push('A model sees only the first frame of an animation.');
  if (Math.max(width, height) > LONGEST_SIDE && Math.min(info.width, info.height) < NARROWEST_LEGIBLE)
    warnings.push(`A model sees this image at ${info.width} by ${info.height} pixels. Cut it into parts if it has small text.`);
  const tokens = Math.ceil((info.width * info.height) / PIXELS_A_TOKEN);
  const native = {
    ...NO_LOAD,
    capability: 'vision',
    type: `image/${info.format}`,
    files: 1,
    bytes: copy.length,
    tokens,
  } as const;
  return { type, copy, warnings, native };
}

function bytesASecondOf(wav: Buffer): number {
  const at = wav.indexOf('fmt ');
  const isPlain = at > 0 && wav.includes('data', at + 24) && PLAIN_WAV.includes(wav.readUInt16LE(at + 8));
  const rate = isPlain && wav.readUInt32LE(at + 16);
  if (rate) return rate;
  throw unsupported('This WAV file is compressed or damaged. Save it as MP3, or as PCM WAV.');
}

export function readAudio(bytes: Buffer, type: 'audio/wav' | 'audio/mpeg'): Content {
  const seconds = bytes.length / (type === 'audio/wav' ? bytesASecondOf(bytes) : USUAL_MP3_BYTES_A_SECOND);
  const tokens = Math.ceil(seconds * AUDIO_TOKENS_A_SECOND);
  const native = { ...NO_LOAD, capability: 'audio', type, files: 1, bytes: bytes.length, tokens } as const;
  if (fitsRequest(native)) return { type, native };
  throw tooLarge(`Models take at most ${MOST_NATIVE.bytes / MB} MB of audio. Split the recording, or save it as a smaller MP3.`);
}
