import { Problem } from 'ffai-agent/sdk';

export const MB = 1024 * 1024;
export const MOST_A_MESSAGE = 10;
export const MOST_FILE_MB = 25;
export const MOST_STORED_MB = 1024;
export const MOST_STORED_FILES = 5000;

/** What a file takes of a request when it goes as it is. `pages` are those of a PDF. */
export interface Load {
  readonly bytes: number;
  readonly pages: number;
  readonly files: number;
  readonly tokens: number;
}

export const NO_LOAD: Load = { bytes: 0, pages: 0, files: 0, tokens: 0 };
/** Vendors take 32 MB a request, and Base64 adds a third. */
export const MOST_NATIVE = { bytes: 20 * MB, pages: 100, files: 20 };
export const NATIVE_LIMITS = `${MOST_NATIVE.bytes / MB} MB and ${MOST_NATIVE.pages} pages`;

export const plus = (a: Load, b: Load): Load => ({
  bytes: a.bytes + b.bytes,
  pages: a.pages + b.pages,
  files: a.files + b.files,
  tokens: a.tokens + b.tokens,
});

export const fitsRequest = ({ bytes, pages, files }: Load): boolean =>
  bytes <= MOST_NATIVE.bytes && pages <= MOST_NATIVE.pages && files <= MOST_NATIVE.files;

export const unsupported = (message: string): Problem => new Problem(400, 'unsupported_format', message);
export const tooLarge = (message: string): Problem => new Problem(413, 'file_too_large', message);
