import type { Awaitable } from '../sdk/index.ts';

export class Timeout extends Error {}

/** Gives up on work after a time, or when a signal aborts. Work that is already done costs no timer. */
export function within<T>(work: Awaitable<T>, ms: number, what: string, signal?: AbortSignal): Awaitable<T> {
  if (typeof (work as Promise<T> | undefined)?.then !== 'function') return work;
  return new Promise<T>((resolve, reject) => {
    const settle = <V>(end: (value: V) => void, value: V): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      end(value);
    };
    const abort = (): void => settle(reject, signal!.reason);
    const timer = setTimeout(() => settle(reject, new Timeout(`${what} gave no answer within ${ms / 1000} s.`)), ms);
    (work as Promise<T>).then(
      (value) => settle(resolve, value),
      (error: unknown) => settle(reject, error),
    );
    if (signal?.aborted) abort();
    else signal?.addEventListener('abort', abort);
  });
}
