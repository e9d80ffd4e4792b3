import { tokensIn, type Message } from 'ffai-agent/sdk';

const OMITTED: Message = {
  role: 'user',
  kind: 'reminder',
  content: [
    { type: 'text', text: 'The start of this conversation is left out, because it no longer fits. Say so if you need it.' },
  ],
  at: new Date(0).toISOString(),
};

const startsTurn = ({ role, kind, content }: Message): boolean =>
  role === 'user' && (kind ?? 'note') === 'note' && content[0]?.type === 'text';

/**
 * Leaves out the oldest turns, whole, so that no call is parted from its result. It cuts a quarter of the room at a
 * time, so that the prompt's start stays the same from one call to the next. The latest turn is always kept.
 */
export function fit(messages: readonly Message[], room: number): readonly Message[] {
  let excess = -room;
  for (const message of messages) excess += tokensIn(message);
  if (excess <= 0) return messages;
  excess = Math.ceil(excess / (room / 4)) * (room / 4);
  let first = 0;
  for (const [index, message] of messages.entries()) {
    // A note that comes with a message, or in the middle of the work on one, belongs to that message's turn.
    if (startsTurn(message) && (!message.kind || messages[index - 1]?.role === 'assistant')) first = index;
    if (first === index && excess <= 0) break;
    excess -= tokensIn(message);
  }
  return first === 0 ? messages : [OMITTED, ...messages.slice(first)];
}
