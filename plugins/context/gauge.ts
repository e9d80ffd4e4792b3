// How full the window is, and how much room the conversation has in it.
import { isMembers, tokensIn, type Conversation, type Message, type Route } from 'ffai-agent/sdk';
import { fileTokensIn } from './shorten.ts';
import type { View } from './view.ts';

/** Room for the reply, and for what one round can add. A small window gives up no more than this share. */
const [RESERVED, RESERVED_SHARE] = [20_000 + 13_000, 0.33];
/** A count below this share of the estimate comes from a server that truncates, or that does not count. */
const LEAST_BELIEVED = 0.5;
/** What a count has beyond this multiple of the estimate is not in the messages, so compacting them would not help. */
const MOST_SCALE = 4;
/** The share of the threshold that the conversation has, however large the rest of the prompt is. */
const LEAST_SHARE = 0.2;

export interface Gauge {
  /** The whole prompt, by the provider's count if there is one to believe. */
  readonly tokens: number;
  /** The provider's tokens for each estimated one. The three sizes below are estimates. */
  readonly scale: number;
  /** What is never made smaller: the system prompt, the tools and the current message but for its files' text. */
  readonly fixed: number;
  readonly rest: number;
  /** How much the rest may take. */
  readonly room: number;
  readonly isFull: boolean;
  /** What the turn is working on: the member's latest message, or the note that woke the session. */
  readonly current?: Message;
}

export const thresholdOf = (window: number, lowered = Infinity): number =>
  Math.min(lowered, window - Math.min(RESERVED, window * RESERVED_SHARE));

export function gauge(
  { messages: stored, from }: Conversation,
  { tokens: ofMessages, count, typed }: View,
  route: Route,
  threshold: number,
  overhead: number,
): Gauge {
  const estimate = overhead + ofMessages;
  const isBelieved = count?.model === route.name && count.reported >= (overhead + count.estimate) * LEAST_BELIEVED;
  const tokens = isBelieved ? count.reported + ofMessages - count.estimate : estimate;
  const current = stored[from]?.kind === 'note' && !stored.slice(from).some(isMembers) ? stored[from] : typed;
  const scale = Math.min(MOST_SCALE, Math.max(1, tokens / estimate));
  const fixed = overhead + (current ? tokensIn(current) - fileTokensIn(current) : 0);
  const [rest, least] = [estimate - fixed, (threshold * LEAST_SHARE) / scale];
  const room = Math.max(threshold / scale - fixed, least);
  return { tokens, scale, fixed, rest, room, current, isFull: tokens > threshold && rest > least };
}
