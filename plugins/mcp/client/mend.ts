// What the client library does not do, added to a transport that it has connected.
import type { Transport } from '@modelcontextprotocol/client';

/** The code of the error that stands in for a reply whose stream ended without it. */
export const LOST = -32_999;

export function mend(transport: Transport, isModern: boolean): void {
  const [send, receive] = [transport.send.bind(transport), transport.onmessage!];
  const open = new Map<unknown, string>();

  // The library would wait out its timeout for a reply whose stream has ended.
  transport.send = (message, options) => {
    if (!('method' in message && 'id' in message)) return send(message, options);
    const { id } = message;
    const error = { code: LOST, message: 'The connection ended before its reply.' };
    open.set(id, message.method);
    options?.requestSignal?.addEventListener('abort', () => open.delete(id));
    return send(message, { onRequestStreamEnd: () => open.delete(id) && receive({ jsonrpc: '2.0', id, error }), ...options });
  };

  transport.onmessage = (message, extra) => {
    if ('method' in message) return receive(message, extra);
    const method = open.get(message.id);
    open.delete(message.id);
    if (!('result' in message)) return receive(message, extra);
    // It would refuse a result that leaves out its type.
    const result = isModern ? { resultType: 'complete', ...message.result } : message.result;
    // It would refuse a whole page of tools for one bad one, so they pass it by as `unchecked`.
    receive(
      { ...message, result: method === 'tools/list' ? { ...result, tools: [], unchecked: message.result.tools } : result },
      extra,
    );
  };
}
