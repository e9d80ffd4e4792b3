import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A TCP proxy on loopback. `onSend(bytes, link)` sees what a client sends, and can `link.cut()` or `link.dropReply()`. */
export async function startProxy(target) {
  const url = new URL(target);
  const { port } = url;
  const links = new Set();
  const proxy = { onSend: undefined, cutAll: () => links.forEach((link) => link.cut()) };
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: '127.0.0.1', port, noDelay: true });
    let onReply;
    const link = {
      cut: () => [client.destroy(), upstream.destroy(), links.delete(link)],
      /** PostgreSQL says that it is ready for the next query once it has committed. */
      dropReply: (then) =>
        (onReply = (bytes) => bytes.subarray(-6).toString('latin1') === 'Z\0\0\0\x05I' && [then?.(), link.cut()]),
    };
    links.add(link);
    client.on('data', (bytes) => [proxy.onSend?.(bytes, link), upstream.destroyed || upstream.write(bytes)]);
    upstream.on('data', (bytes) => (onReply ? onReply(bytes) : client.write(bytes)));
    for (const socket of [client, upstream]) socket.on('error', link.cut).on('close', link.cut);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url.port = server.address().port;
  return Object.assign(proxy, { url: url.href, stop: () => [server.close(), proxy.cutAll()] });
}

export const isCommit = (bytes) => bytes.includes('batch_');
