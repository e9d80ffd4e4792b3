import { join } from 'node:path';
import { notFound, type RouteRequest } from 'ffai-agent/sdk';
import send from 'send';

const ROOT = join(import.meta.dirname, 'ui');
const POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/** Sends a file of the built page. Those under assets/ have a hash in their names, so they never change. */
export function sendFile({ raw, response }: RouteRequest, path: string): Promise<void> {
  response.statusCode = 200;
  return new Promise((resolve, reject) => {
    send(raw, encodeURI(path.toWellFormed()), { root: ROOT, index: false, cacheControl: false })
      .on('error', () => reject(notFound('file')))
      .on('directory', () => reject(notFound('file')))
      .on('headers', () => {
        response.setHeader('cache-control', path.startsWith('assets/') ? 'public, max-age=31536000, immutable' : 'no-cache');
        response.setHeader('content-security-policy', POLICY).setHeader('referrer-policy', 'same-origin');
      })
      .pipe(response.once('close', resolve));
  });
}
