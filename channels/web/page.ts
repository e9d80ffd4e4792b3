import { join } from 'node:path';
import { notFound, type RouteRequest } from 'ffai-agent/sdk';
import send from 'send';

const ROOT = join(import.meta.dirname, 'ui');
/** antd writes its styles into the page as it runs. A style can load nothing from elsewhere. */
const POLICY = [
  "default-src 'self'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');
/** The build leaves a gzipped copy of these. */
const ZIPPED = new Map([
  ['js', 'text/javascript; charset=utf-8'],
  ['css', 'text/css; charset=utf-8'],
]);

/** Sends a file of the built page. One with a hash in its name never changes. */
export function sendFile({ raw, response }: RouteRequest, path: string): Promise<void> {
  const zippedType =
    /\bgzip\b(?!;q=0(\.0*)?(,|$))/.test(raw.headers['accept-encoding'] ?? '') && ZIPPED.get(path.split('.').at(-1)!);
  response.statusCode = 200;
  return new Promise((resolve, reject) => {
    send(raw, encodeURI(path.toWellFormed()) + (zippedType ? '.gz' : ''), { root: ROOT, index: false, cacheControl: false })
      .on('error', () => reject(notFound('file')))
      .on('directory', () => reject(notFound('file')))
      .on('headers', () => {
        response.setHeader('cache-control', /-[\w-]{8}\.\w+$/.test(path) ? 'public, max-age=31536000, immutable' : 'no-cache');
        response
          .setHeader('content-security-policy', POLICY)
          .setHeader('referrer-policy', 'same-origin')
          .setHeader('vary', 'accept-encoding');
        if (zippedType) response.setHeader('content-encoding', 'gzip').setHeader('content-type', zippedType);
      })
      .pipe(response.once('close', resolve));
  });
}
