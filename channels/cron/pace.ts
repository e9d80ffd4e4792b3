// Spreads out the thousand runs of nine o'clock, so that they leave time for those who chat.
import { setTimeout as sleep } from 'node:timers/promises';

const GAP_MS = 50;
/** A start that takes longer, such as for a slow hook, no longer holds up the next. */
const PATIENCE_MS = 500;

/** Work begins a gap apart, and no more than `lanes` at once, so that a server which falls behind slows down. */
export function pacer(lanes: () => number): (signal: AbortSignal, work: () => Promise<void>) => Promise<void> {
  const latest: Promise<unknown>[] = [];
  let freeAt = 0;
  return (signal, work) => {
    const wait = Math.max(0, freeAt - performance.now());
    freeAt = performance.now() + wait + GAP_MS;
    const begun = Promise.all([sleep(wait, undefined, { signal }), latest.length >= lanes() && latest.shift()]);
    const done = begun.then(() => signal.throwIfAborted()).then(work);
    latest.push(begun.then(() => Promise.race([done, sleep(PATIENCE_MS, undefined, { ref: false })])).catch(() => undefined));
    return done;
  };
}
