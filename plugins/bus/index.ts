import { randomUUID } from 'node:crypto';
import { definePlugin } from 'ffai-agent/sdk';

const CHANNEL = 'ffai';
/** PostgreSQL takes payloads of under 8000 bytes. */
const PART_CHARS = 7800;
const MOST_WAITING = 10_000;

type Envelope = [topic: string, message: unknown];

/** The bus on LISTEN and NOTIFY. The parts of a long message go in one transaction, so they arrive together and in order. */
export default definePlugin<'database' | 'log'>(({ database, log }) => {
  const replica = randomUUID();
  const subscribers = new Map<string, Set<(message: never) => void>>();
  const waiting: Envelope[] = [];
  let sending: Promise<void> | undefined;
  let received = '';

  async function send(): Promise<void> {
    await new Promise(setImmediate);
    while (waiting.length > 0) {
      const text = Buffer.from(JSON.stringify(waiting.splice(0))).toString('base64');
      const count = Math.ceil(text.length / PART_CHARS);
      const parts = Array.from(
        { length: count },
        (_, n) => `${replica} ${n} ${count} ${text.slice(n * PART_CHARS, (n + 1) * PART_CHARS)}`,
      );
      await database
        .unscoped()
        .query('select pg_notify($1, part) from unnest($2::text[]) part', [CHANNEL, parts])
        .catch((err: unknown) => log.warn({ err }, 'A message to the other replicas was lost.'));
    }
    sending = undefined;
  }

  function receive(payload: string): void {
    const [sender, n, count, part = ''] = payload.split(' ');
    if (sender === replica) return;
    received = n === '0' ? part : received + part;
    if (Number(n) + 1 !== Number(count)) return;
    try {
      for (const [topic, message] of JSON.parse(Buffer.from(received, 'base64').toString()) as Envelope[]) {
        for (const subscriber of subscribers.get(topic) ?? []) subscriber(message as never);
      }
    } catch (err) {
      log.warn({ err }, 'A message from another replica could not be handled.');
    }
    received = '';
  }

  return {
    start: () => database.listen(CHANNEL, receive),
    stop: () => sending,
    services: {
      bus: {
        publish(topic, message) {
          if (database.embedded || waiting.length >= MOST_WAITING) return;
          waiting.push([topic, message]);
          sending ??= send();
        },
        subscribe(topic, subscriber) {
          const set = subscribers.get(topic) ?? new Set();
          subscribers.set(topic, set.add(subscriber));
          return () => void (set.delete(subscriber) && set.size === 0 && subscribers.delete(topic));
        },
      },
    },
  };
});
