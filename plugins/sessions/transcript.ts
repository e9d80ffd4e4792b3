// Reading messages for a person.
import { isMembers, notFound } from 'ffai-agent/sdk';
import type { Database, Message, Stretch, TurnRecord } from 'ffai-agent/sdk';
import type { Outline } from './rows.ts';

const USUAL_MESSAGES = 100;
const MOST = { messages: 200, bytes: 1_000_000 };

type Numbered = Message & { seq: number };

/** Back from $2, and whatever the bounds say as far as $3. */
const MESSAGES = `
  select seq, body as text from (
    select seq, body, sum(octet_length(body)) over (order by seq desc) - octet_length(body) as bytes_after
    from messages where session = $1 and seq between least($2::int - ${MOST.messages - 1}, $3::int) and $2
  ) stretch where bytes_after < ${MOST.bytes} or seq >= $3 order by seq`;

const ENDINGS = `
  select (select record from turns where session = $1 and id = (event::json #>> '{payload,turn}')::uuid) from events
  where chain = $1 and not of_org and type = 'turn.ended'
    and seq > (select event_of_message($1, $2, $4)) and seq < (select event_of_message($1, $3::int + 1, $4))
  order by seq`;

const isResult = ({ content }: Message): boolean => content[0]?.type === 'tool_result';

export const numbered = ({ seq, text }: { seq: number; text: string }): Numbered => ({ seq, ...(JSON.parse(text) as Message) });

/** Each result is stored alone, as it arrives. Readers expect a reply's results in one message, which has the first one's seq. */
export function joinResults(messages: Numbered[]): Numbered[] {
  const joined: Numbered[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last && isResult(last) && isResult(message)) last.content.push(...message.content);
    else joined.push(message);
  }
  return joined;
}

/** Messages and events are only ever added, so those that the outline counts are the session as it stood then. */
export async function stretchOf(
  database: Database,
  { info, head, lease, messageCount }: Outline,
  before = Infinity,
): Promise<Omit<Stretch, 'session'>> {
  const [store, last] = [database.unscoped(), Math.min(before - 1, messageCount)];
  if (last < 1) return { messages: [], endings: [] };
  const needed = lease && before > messageCount ? Math.min(lease.turn.from + 1, last) : last;
  const read = (await store.query<{ seq: number; text: string }>(MESSAGES, [info.id, last, needed])).map(numbered);
  if (read.length === 0) throw notFound('session');

  const starts = read.filter((message) => message.seq <= needed && isMembers(message));
  const { seq: first } = starts.findLast(({ seq }) => seq <= last - USUAL_MESSAGES + 1) ?? starts[0] ?? read[0]!;
  const turns = await store.query<{ record: string | null }>(ENDINGS, [info.id, first, last, head.seq]);
  return {
    messages: joinResults(read.filter(({ seq }) => seq >= first)),
    endings: turns.flatMap(({ record }) => {
      const { from, end } = JSON.parse(record ?? '{}') as Partial<TurnRecord>;
      // A turn that only moved or made the session said nothing.
      if (!end || end.to === from) return [];
      const { turnId, subtype, usage, costUsd, model, error } = end.result;
      return { turnId, subtype, usage, costUsd, model, error, to: end.to };
    }),
  };
}
