// The globals that ordinary npm code expects and a bare isolate lacks. The work is done outside, by Node's own.
import { fetchBy } from './guest-fetch.ts';
import { Headers } from './guest-headers.ts';
import { installLibraries } from './guest-libraries.ts';
import type { Bridge } from './protocol.ts';

interface Outside {
  bridge: Bridge;
  log(level: string, message: string): unknown;
  fetch: Parameters<typeof fetchBy>[0];
}

class Signal {
  static timeout(ms: number): Signal {
    const controller = new Controller();
    setTimeout(() => controller.abort(new DOMException('The operation timed out', 'TimeoutError')), ms);
    return controller.signal;
  }

  aborted = false;
  reason: unknown;
  onabort: (() => void) | undefined;
  readonly listeners = new Set<() => void>();
  addEventListener = (_type: string, listener: () => void): unknown => this.listeners.add(listener);
  removeEventListener = (_type: string, listener: () => void): unknown => this.listeners.delete(listener);
  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }
}

class Controller {
  readonly signal = new Signal();
  abort(reason: unknown = new DOMException('This operation was aborted', 'AbortError')): void {
    if (this.signal.aborted) return;
    Object.assign(this.signal, { aborted: true, reason });
    for (const listener of [this.signal.onabort, ...this.signal.listeners]) listener?.();
  }
}

function shown(part: unknown): string {
  try {
    return typeof part === 'string' || part instanceof Error ? String(part) : JSON.stringify(part);
  } catch {
    return '[not JSON]';
  }
}

/** Returns the function that runs a timer that is due. */
export function installGlobals({ bridge, log, fetch }: Outside): (timer: number) => void {
  const timers = new Map<number, () => void>();
  let count = 0;
  const timer =
    (repeats: boolean) =>
    (work: (...args: unknown[]) => void, ms = 0, ...args: unknown[]): number => {
      const id = ++count;
      timers.set(id, () => [repeats ? bridge('timer', id, Number(ms)) : timers.delete(id), work(...args)]);
      bridge('timer', id, Number(ms));
      return id;
    };
  const clear = (id: number): void => void timers.delete(id);
  const logging =
    (level: string) =>
    (...parts: unknown[]) =>
      void log(level, parts.map(shown).join(' '));

  installLibraries(bridge);
  Object.assign(globalThis, {
    self: globalThis,
    setTimeout: timer(false),
    setInterval: timer(true),
    clearTimeout: clear,
    clearInterval: clear,
    queueMicrotask: (work: () => void) => void Promise.resolve().then(work),
    performance: { now: Date.now },
    console: {
      log: logging('info'),
      info: logging('info'),
      debug: logging('info'),
      warn: logging('warn'),
      error: logging('error'),
    },
    AbortController: Controller,
    AbortSignal: Signal,
    TextEncoder: class {
      encode = (text = ''): unknown => bridge('encode', String(text));
    },
    crypto: {
      randomUUID: () => bridge('uuid'),
      getRandomValues: (array: Uint8Array) => (
        new Uint8Array(array.buffer, array.byteOffset, array.byteLength).set(bridge('random', array.byteLength) as Uint8Array),
        array
      ),
    },
    Headers,
    fetch: fetchBy(fetch),
  });
  return (id) => timers.get(id)?.();
}
