// What to do after a call has failed before any output.
import type { FailedCall, ModelErrorCode, RouteQuery } from 'ffai-agent/sdk';

const RETRIES = 5;
const OVERLOADS = 3;
const FIRST_WAIT_MS = 500;
const JITTER = 0.25;
/** A longer Retry-After is not sat out while another model could answer, or at all. */
const LONGEST_WAIT_MS = { withOther: 10_000, alone: 60_000 };

const OVERLOADED: readonly ModelErrorCode[] = ['model_overloaded', 'model_unreachable'];
/** The request is at fault, so no other model would do better. */
const FINAL: readonly ModelErrorCode[] = ['model_bad_request', 'model_content_filter', 'model_context_overflow'];

export const isModelsFault = (code: string): boolean => code.startsWith('model_') && !FINAL.includes(code as ModelErrorCode);

/** How long to wait before trying the same model again. Nothing means that it is given up. */
export function waitFor(
  patience: RouteQuery['patience'],
  failures: readonly FailedCall[],
  hasOther: boolean,
): number | undefined {
  const { route, error } = failures.at(-1)!;
  const own = failures.filter((failure) => failure.route.name === route.name && isModelsFault(failure.error.code));
  const isOverloaded = OVERLOADED.includes(error.code);
  if (own.length > RETRIES || !(isOverloaded || error.code === 'model_rate_limited')) return undefined;
  if (isOverloaded && patience === 'background') return undefined;
  if (hasOther && own.length >= OVERLOADS && own.slice(-OVERLOADS).every((failure) => OVERLOADED.includes(failure.error.code)))
    return undefined;
  const waitMs = error.retryAfterMs ?? FIRST_WAIT_MS * 2 ** (own.length - 1) * (1 + JITTER * (2 * Math.random() - 1));
  return waitMs <= LONGEST_WAIT_MS[hasOther ? 'withOther' : 'alone'] ? waitMs : undefined;
}
