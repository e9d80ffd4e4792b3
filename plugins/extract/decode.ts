import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { unreadable } from './limits.ts';

/** A byte order mark overrides the charset. Every line ends in `\n`. */
export function decode(bytes: Uint8Array, charset = 'utf-8'): string {
  const encoding = normalizeEncoding(charset);
  if (!encoding || encoding === 'replacement') throw unreadable(`The charset ${JSON.stringify(charset)} is not known.`);
  const text = legacyHookDecode(bytes, encoding).replace(/\r\n?/g, '\n');
  const bad = text.search(/[\ufffd\0]/);
  if (bad < 0) return text;
  throw unreadable(
    `Line ${text.slice(0, bad).split('\n').length} is not ${encoding} text. Save the file as UTF-8, or name its charset, such as windows-1252 or gbk.`,
  );
}
