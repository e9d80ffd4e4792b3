import { Problem, type ResultEvent } from 'ffai-agent/sdk';

const STATUSES: Record<string, number> = {
  command_failed: 400,
  model_bad_request: 400,
  model_context_overflow: 400,
  model_not_allowed: 403,
  quota_exceeded: 403,
  cancelled: 409,
  model_rate_limited: 429,
  interrupted: 503,
  timeout: 504,
};
const TYPES: Record<number, string> = {
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
};

/** These two begin with the place in the body, as a schema's complaints do. */
export const unsupported = (at: string, why: string): Problem =>
  new Problem(400, 'unsupported_parameter', `${at} cannot be honoured. ${why}`);
export const invalid = (at: string, rule: string): Problem => new Problem(400, 'invalid_body', `${at} ${rule}`);

export function textAt(value: unknown, at: string): string {
  if (typeof value !== 'string') throw invalid(at, 'must be string.');
  return value;
}

/** `/messages/0/role` as `messages[0].role`. */
const paramIn = (detail: string): string | null =>
  /^\/(\S+)/
    .exec(detail)?.[1]!
    .replace(/\/(\d+)(?=\/|$)/g, '[$1]')
    .replaceAll('/', '.') ?? null;

export const errorOf = ({ status, code, detail }: { status: number; code: string; detail: string }): object => ({
  type: TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error'),
  message: detail,
  code,
  param: code === 'model_not_found' && status === 404 ? 'model' : paramIn(detail),
});

export function problemOf({ subtype, error }: ResultEvent): Problem {
  const { code = subtype, message = 'The turn was cancelled.' } = error ?? {};
  return new Problem(STATUSES[code] ?? STATUSES[subtype] ?? (code.startsWith('model_') ? 502 : 500), code, message);
}
