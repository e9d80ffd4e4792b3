import type { IncomingHttpHeaders } from 'node:http';
import { ModelError, isObject, isProblem, messageOf, type ModelErrorCode } from 'ffai-agent/sdk';

const LONGEST_QUOTE = 2000;

const ADVICE: Partial<Record<ModelErrorCode, string>> = {
  model_auth: "The model's provider refused the server's key or account. Tell the operator.",
  model_rate_limited: "The model's provider is limiting requests. Try again shortly.",
  model_overloaded: "The model's provider failed. Try again shortly.",
  model_context_overflow: 'The conversation is too long for this model. Send less, or start a new session.',
  model_content_filter: "The provider's content filter blocked this. Reword it, or start a new session.",
  model_not_found: 'The provider has no such model at this address. Choose another, or tell an admin.',
  model_bad_request: "The model's provider refused the request.",
};

const ACCOUNT = /insufficient_quota|credit balance|spend_limit_reached|arrearage|valid api key|api key (not valid|expired)/i;
const OVERFLOW = /context.(length|window|size|limit)|too many tokens|prompt is too long|input token count|range of input length/i;
const FILTER = /content.?(filter|policy)|data.?inspection.?failed|content exists risk|invalid_prompt|cyber_policy/i;

function codeOf(status: number, detail: string): ModelErrorCode {
  if ([401, 402, 403].includes(status) || ACCOUNT.test(detail)) return 'model_auth';
  if (status === 429) return 'model_rate_limited';
  if (status === 413 || OVERFLOW.test(detail)) return 'model_context_overflow';
  if (FILTER.test(detail)) return 'model_content_filter';
  if (status >= 500 || status === 408) return 'model_overloaded';
  return status === 404 || /model_not_found|model not exist/i.test(detail) ? 'model_not_found' : 'model_bad_request';
}

/** Vendors give an error bare, under `error`, or in a list. */
function quoteOf(body: unknown): string {
  if (Array.isArray(body)) return quoteOf(body[0]);
  if (!isObject(body)) return String(body ?? '');
  return typeof body.message === 'string' ? body.message : body.error ? quoteOf(body.error) : JSON.stringify(body);
}

function describe(status: number, text: string): [ModelErrorCode, string] {
  let quote = text;
  try {
    quote = quoteOf(JSON.parse(text));
  } catch {
    // A proxy's page, or plain text.
  }
  const code = codeOf(status, text);
  // A reply about a bad key often quotes part of it.
  const isQuoted = code !== 'model_auth' && quote.trim() !== '' && quote.length <= LONGEST_QUOTE;
  return [code, `${ADVICE[code]} ${isQuoted ? `It said: ${quote}` : `It answered ${status}.`}`];
}

function waitIn({ 'retry-after': after = '', 'retry-after-ms': ms }: IncomingHttpHeaders): number | undefined {
  const waitMs = Number(ms) || (/^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now());
  return waitMs >= 0 ? waitMs : undefined;
}

/** The request was turned down before any output. */
export class Refusal extends ModelError {
  constructor(status: number, body: string, headers: IncomingHttpHeaders) {
    super(...describe(status, body), waitIn(headers));
  }
}

const STATUSES: readonly [RegExp, number][] = [
  [/rate_limit|too_many_requests/, 429],
  [/authentication|permission|billing/, 401],
  [/not_found/, 404],
  [/invalid_/, 400],
];

export function errorInStream(error: unknown): ModelError {
  const { code, type } = isObject(error) ? error : { code: '', type: '' };
  const status = typeof code === 'number' ? code : (STATUSES.find(([words]) => words.test(`${code} ${type}`))?.[1] ?? 500);
  return new ModelError(...describe(status, JSON.stringify(error ?? '')));
}

export function unreachable(error: unknown): unknown {
  if (isProblem(error) || error instanceof ModelError) return error;
  const code = (error as { code?: string }).code ?? messageOf(error);
  return new ModelError('model_unreachable', `The connection to the model failed (${code}). Try again, or tell the operator.`);
}
