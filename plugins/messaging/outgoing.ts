// What can be put in the outbox.
import type { BatchRow, ChatCard, JsonObject, OpenRequest } from 'ffai-agent/sdk';
import { channelNamed, digestOf, type Addressee, type Used } from './place.ts';
import { enqueue } from './queue.ts';

export interface OpenStream {
  readonly state: JsonObject;
  /** What it shows so far. */
  readonly text: string;
  readonly nextAt: number;
}

export type Item =
  | { readonly text: string; readonly stream?: OpenStream }
  | { readonly card: ChatCard }
  | { readonly display: { readonly id: string; readonly version: number } }
  | { readonly request: OpenRequest }
  /** Makes the cards of a session's closed requests show their outcomes. */
  | { readonly settle: string };

export interface Outgoing extends Addressee {
  readonly item: Item;
  /** It is in the web inbox already, or is not worth a place there. */
  readonly isDisposable?: boolean;
}

/** The rows that queue these, in order. With the same `key` they are sent once. */
export async function say(
  used: Used,
  to: Omit<Outgoing, 'item'>,
  key: string,
  items: readonly (Item | string)[],
): Promise<BatchRow[]> {
  const channel = await channelNamed(used.contributions, to.place.channel).load();
  const parts = items
    .map((item): Item => (typeof item === 'string' ? { text: item } : item))
    .flatMap((item): Item[] => {
      if (!('text' in item)) return [item];
      const { text, stream } = item;
      const texts = text.trim() === '' ? [] : channel.split(text).map((part) => ({ text: part }));
      if (!stream) return texts;
      // What a stream has shown cannot be taken back.
      return texts[0]?.text.startsWith(stream.text)
        ? [{ ...texts[0], stream }, ...texts.slice(1)]
        : [{ text: `${stream.text}…`, stream }, ...texts];
    });
  const entries = parts.map((item, index) => [digestOf(key, String(index)), { ...to, item }] as const);
  return enqueue(used, 'out', to, entries);
}
