// Fetches what somebody attached. A sender chooses the address, so it must be one where Teams keeps files.
import type { Chat, ChatAttachment, Egress } from 'ffai-agent/sdk';
import { serviceUrlOf } from './connector.ts';
import { failure } from './failures.ts';
import type { Token } from './token.ts';

const [MOST_REDIRECTS, TIMEOUT_MS] = [3, 60_000];
const WITHHELD = 'could not be fetched from Teams. Attach it on the web';
const SHAREPOINT = /^https:\/\/[\w-]+\.(sharepoint\.(com|us|cn)|sharepoint-mil\.us|dps\.mil)$/;

/** A pasted image is at the service URL, and needs the bot's token. A file's address holds a token of its own. */
export function keeperOf({ origin, pathname }: URL, serviceUrl: string): 'service' | 'sharepoint' | undefined {
  if (origin === new URL(serviceUrl).origin && /\/v3\/attachments\/[\w-]+\/views\/\w+$/.test(pathname)) return 'service';
  return SHAREPOINT.test(origin) ? 'sharepoint' : undefined;
}

export async function fetchAttachment(
  egress: Egress,
  token: Token,
  chat: Chat,
  { name, source }: ChatAttachment,
  mostBytes: number,
): Promise<Buffer> {
  const refused = (why: string, isFinal = true): Error => failure(`The file ${JSON.stringify(name)} ${why}.`, { isFinal });
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let url = URL.parse(source.url as string);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const keeper = url && keeperOf(url, serviceUrlOf(chat));
    if (!url || !keeper) throw refused('is not kept by Microsoft, so it was not fetched');
    const headers = keeper === 'service' ? { authorization: `Bearer ${await token.get()}` } : undefined;
    const response = await egress.fetch(url.href, { headers, redirect: 'manual', signal });
    // A link that is for people leads to a sign-in page.
    const isPage = response.headers.get('content-type')?.startsWith('text/html') && !/\.html?$/i.test(name);
    if (response.ok && !isPage) {
      const chunks: Uint8Array[] = [];
      let bytes = 0;
      for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
        if ((bytes += chunk.length) > mostBytes) throw refused(`is larger than ${mostBytes / 1024 / 1024} MB`);
        chunks.push(chunk);
      }
      return Buffer.concat(chunks);
    }
    await response.body?.cancel();
    const location = response.headers.get('location');
    if (!location) throw refused(WITHHELD, response.status < 500 && response.status !== 429);
    url = URL.parse(location, url.href);
  }
  throw refused(WITHHELD);
}
