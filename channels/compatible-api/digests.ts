// Keyed, so that nobody who reads the table can test a guess at what was said.
import { createHmac } from 'node:crypto';
import type { Caller } from 'ffai-agent/sdk';
import type { Conversation, Said } from './conversation.ts';

export interface Digests {
  readonly instructions: string;
  readonly history: string;
  /** Of the whole request. */
  readonly fingerprint: string;
  /** What `history` will be in the request that goes on from this reply. */
  after(reply: string): string;
}

export function digestsOf(
  key: Buffer,
  { member }: Caller,
  { instructions, history, message }: Conversation,
  user: unknown,
  terms: unknown,
): Digests {
  const link = (before: string, value: unknown): string =>
    createHmac('sha256', key)
      .update(before + JSON.stringify(value))
      .digest('base64url');
  // Programs trim what they keep.
  const withSaid = (before: string, { role, text, files }: Said): string =>
    link(before, [role, text.trim(), files.map(({ base64 }) => base64)]);
  const before = history.reduce(withSaid, link('', [member, user]));
  const asked = withSaid(before, message);
  return {
    instructions: link('', [member, instructions]),
    history: before,
    fingerprint: link(asked, [instructions, terms]),
    after: (text) => withSaid(asked, { role: 'assistant', text, files: [] }),
  };
}
