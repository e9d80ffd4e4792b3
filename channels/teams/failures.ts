// What Microsoft's refusals mean for the outbox.
import { isObject, isProblem, messageOf, type ChatFailure } from 'ffai-agent/sdk';

export const TIMEOUT_MS = 15_000;
export const MOST_REPLY_BYTES = 2 * 1024 * 1024;

export const failure = (message: string, meaning: ChatFailure): Error => Object.assign(new Error(message), meaning);

/** For a request that got no answer. One that the egress guard refused will be refused again. */
export function unreached(url: string, error: unknown): never {
  const reason = messageOf((error as Error).cause ?? error);
  throw failure(`${new URL(url).host} could not be reached: ${reason}`, { isFinal: isProblem(error) });
}

/** A proxy on the way may answer with a page, and Teams with nothing. */
export function jsonIn(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

export function refusal(status: number, retryAfter: string | null, { error }: Record<string, unknown>): Error {
  const reason = (isObject(error) ? [error.code, error.message] : []).filter(Boolean).join(': ').slice(0, 300);
  return failure(`Teams answered ${status}${reason && ` (${reason})`}.`, {
    retryAfterMs: Number(retryAfter) > 0 ? Number(retryAfter) * 1000 : undefined,
    isFinal: status < 500 && ![401, 408, 412, 429].includes(status),
    // Every refusal of a stream has the same code.
    isStopped: status === 403 && /cancel/i.test(reason),
  });
}
