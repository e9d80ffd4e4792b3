import { ModelError, type ModelErrorCode } from 'ffai-agent/sdk';
import { APIError } from 'openai/core/error';

const ADVICE: Partial<Record<ModelErrorCode, string>> = {
  model_auth: "The model's provider refused the server's key or account. Tell the operator.",
  model_rate_limited: "The model's provider is limiting requests. Try again shortly.",
  model_overloaded: "The model's provider failed. Try again shortly.",
  model_context_overflow: 'The conversation is too long for this model. Send less, or start a new session.',
  model_bad_request: "The model's provider refused the request.",
};

function codeOf(status: number, detail: string): ModelErrorCode {
  if ([401, 402, 403].includes(status) || detail.includes('insufficient_quota')) return 'model_auth';
  if (status === 429) return 'model_rate_limited';
  if (status >= 500 || status === 408) return 'model_overloaded';
  return status === 413 || /context.(length|window|size)|too many tokens|prompt is too long/i.test(detail)
    ? 'model_context_overflow'
    : 'model_bad_request';
}

/** `body` is the provider's JSON, or its text when it is not JSON. */
export function errorFrom(status: number, body: object | string, retryAfter?: string): ModelError {
  const [parsed, text] = typeof body === 'string' ? [undefined, body] : [{ error: body, ...body }, undefined];
  const { message, code: vendorCode } = APIError.generate(status, parsed, text, new Headers());
  const code = codeOf(status, `${vendorCode} ${message}`);
  const waitMs = /^[\d.]+$/.test(retryAfter ?? '') ? Number(retryAfter) * 1000 : Date.parse(retryAfter ?? '') - Date.now();
  // A reply about a bad key often quotes part of it.
  const said = code === 'model_auth' ? `It answered ${status}.` : `It said: ${message.length > 2000 ? status : message}`;
  return new ModelError(code, `${ADVICE[code]} ${said}`, waitMs >= 0 ? waitMs : undefined);
}
