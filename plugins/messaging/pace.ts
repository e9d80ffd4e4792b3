// Keeps within a channel's rates. Each replica counts for itself, and the platform's own refusals cover the rest.
import type { Chat, ChatChannel, ChatRate } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';

/** A platform counts calls as they arrive, and they do not arrive as evenly as they leave. */
const MARGIN_MS = 150;

export class Pace {
  readonly #times = new LRUCache<string, number[]>({ max: 20_000 });

  /** Takes a place and returns 0, or else says how long to wait for one. What is optional leaves half of the places free. */
  take(name: string, { rates }: ChatChannel, { tenant, id }: Chat, isOptional = false): number {
    const now = Date.now();
    const counted: [string, readonly ChatRate[]][] = [
      [JSON.stringify([name, tenant]), rates.tenant],
      [JSON.stringify([name, tenant, id]), rates.chat],
    ];
    const waits = counted.flatMap(([key, limits]) =>
      limits.map(({ count, seconds }) => {
        const oldest = this.#times.get(key)?.at(-Math.ceil(isOptional ? count / 2 : count));
        return (oldest ?? -Infinity) + seconds * 1000 + MARGIN_MS - now;
      }),
    );
    const wait = Math.max(0, ...waits);
    if (wait > 0) return wait;
    for (const [key, limits] of counted) {
      const times = this.#times.get(key) ?? [];
      if (times.push(now) > Math.max(0, ...limits.map(({ count }) => count))) times.shift();
      this.#times.set(key, times);
    }
    return 0;
  }
}
