import { Problem } from './problem.ts';

/** The body of a reply from outside, which is refused as soon as it passes a size. */
export async function textOf({ body }: { body: AsyncIterable<Uint8Array> | null }, mostBytes: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    if ((bytes += chunk.length) > mostBytes)
      throw new Problem(502, 'reply_too_large', `The reply is larger than ${mostBytes / 1024 / 1024} MB.`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
