// Against DNS rebinding, by which a page of another site reaches this server under that site's own name.
import type { IncomingMessage } from 'node:http';
import { Problem } from 'ffai-agent/sdk';

const LOOPBACK_URL = /^https?:\/\/(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(\/|$)/i;
const LOOPBACK_ADDRESS = /^(::1$|(::ffff:)?127\.)/;

/** A proxy may send any Host, so that is checked only on a server for this machine alone. A browser always names its Origin. */
export function checkOrigin({ headers: { host, origin }, socket }: IncomingMessage, publicUrl: string): void {
  const isLocal = LOOPBACK_URL.test(publicUrl);
  if (origin !== undefined && origin !== new URL(publicUrl).origin && !(isLocal && LOOPBACK_URL.test(origin)))
    throw new Problem(403, 'wrong_origin', 'Pages of other sites cannot call this server.');
  if (isLocal && !LOOPBACK_URL.test(`http://${host}`) && LOOPBACK_ADDRESS.test(socket.localAddress ?? ''))
    throw new Problem(403, 'wrong_host', 'This server is not known by that name. Behind a proxy, set FFAI_PUBLIC_URL.');
}
