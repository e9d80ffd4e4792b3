import { setTimeout as sleep } from 'node:timers/promises';
import { isProblem, type Caller } from 'ffai-agent/sdk';

const MOST = { waitMs: 30_000, pauseMs: 500, waiting: 100 };

/** Clients call many tools at once, and know nothing of the cap on a member's turns. A turn that it refused has stored nothing. */
export function waitingForSlots(): <T>(caller: Caller, signal: AbortSignal, begin: () => Promise<T>) => Promise<T> {
  const waiting = new Map<string, number>();
  return async ({ member }, signal, begin) => {
    const giveUpAt = Date.now() + MOST.waitMs;
    for (let pause = 20; ; pause = Math.min(2 * pause, MOST.pauseMs)) {
      try {
        return await begin();
      } catch (error) {
        const others = waiting.get(member) ?? 0;
        if (!isProblem(error) || error.code !== 'too_many_turns' || Date.now() > giveUpAt || others >= MOST.waiting) throw error;
        waiting.set(member, others + 1);
        await sleep(pause * (0.5 + Math.random()));
        if (waiting.get(member) === 1) waiting.delete(member);
        else waiting.set(member, waiting.get(member)! - 1);
        if (signal.aborted) throw error;
      }
    }
  };
}
