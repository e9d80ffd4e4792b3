// `web.fetch` as the code in a sandbox sees it, and the global `fetch` on top of that.
import type { WebReply } from '../../../sdk/index.ts';
import { Headers, type HeadersInit } from './guest-headers.ts';
import { copyOf } from './guest-libraries.ts';
import type { Bridge, SentReply, SentRequest } from './protocol.ts';

interface Init {
  method?: string;
  headers?: HeadersInit;
  body?: unknown;
}
type Fetch = (url: string, request: Init) => Promise<WebReply>;

const isBinary = (body: unknown): body is ArrayBuffer | ArrayBufferView =>
  body instanceof ArrayBuffer || ArrayBuffer.isView(body);
/** `instanceof` would load the library. */
const isForm = (body: unknown): boolean => Object.prototype.toString.call(body) === '[object URLSearchParams]';

export async function webFetch(
  bridge: Bridge,
  send: (args: unknown[]) => Promise<unknown>,
  url: unknown,
  init?: Init,
): Promise<WebReply> {
  const { headers, body, ...rest } = init ?? {};
  const sent: SentRequest = {
    request: { ...rest, headers: headers instanceof Headers ? Object.fromEntries(headers) : (headers as never) },
  };
  if (isBinary(body)) sent.base64 = bridge('toBase64', copyOf(body)) as string;
  else if (isForm(body)) sent.form = String(body);
  else sent.request.body = body;
  const { base64, ...reply } = (await send([url, sent])) as SentReply;
  const bytes = bridge('fromBase64', base64) as Uint8Array;
  return { ...reply, text: bridge('decode', bytes) as string, bytes: () => bytes.slice() };
}

/** The body is here whole, so it can be read more than once. */
const responseOf = (url: string, reply: WebReply): object => ({
  url,
  ok: reply.ok,
  status: reply.status,
  statusText: '',
  redirected: false,
  headers: new Headers(reply.headers),
  text: async () => reply.text,
  json: async () => JSON.parse(reply.text) as unknown,
  bytes: async () => reply.bytes(),
  arrayBuffer: async () => reply.bytes().buffer,
  clone: () => responseOf(url, reply),
});

export const fetchBy =
  (fetch: Fetch) =>
  async (url: unknown, init?: Init): Promise<object> => {
    const { method, headers, body } = init ?? {};
    if (body != null && typeof body !== 'string' && !isBinary(body) && !isForm(body))
      throw new TypeError("A request's body is a string, bytes or URLSearchParams in a sandbox.");
    return responseOf(String(url), await fetch(String(url), { method, headers: new Headers(headers), body: body ?? undefined }));
  };
