import { ApiError } from '../client/index.ts';
import { language } from './text.ts';
import { t } from './words.ts';

/** The server words its errors in English. In another language, those that members meet are told by their code. */
const BY_CODE: Record<string, string> = {
  unauthenticated: t('Your sign-in has ended. Sign in again.'),
  forbidden: t('You do not have the permission for this. Ask an admin.'),
  not_found: t('It does not exist, or has been deleted.'),
  plugin_off: t('An admin has switched this off.'),
  link_invalid: t('This link has been used or has expired. Ask for a new one.'),
  turn_running: t('A reply is still being written. Wait for it, or stop it.'),
  too_many_turns: t('Too many replies are being written at once. Wait for one to end.'),
  quota_exceeded: t('The quota is used up. Ask an admin to raise it.'),
  mode_not_allowed: t('You may not use this mode. Choose another, or ask an admin.'),
  request_answered: t('This has been answered already.'),
  request_lapsed: t('This request has lapsed. Send a new message.'),
  folder_limited: t('This folder limits where its data may go, so the session cannot leave it.'),
  file_not_readable: t('The model cannot read this file. Choose another model, or leave the file out.'),
  unknown_model: t('That model is not available. Choose another.'),
  model_unavailable: t('No model is available. Ask an admin to connect one.'),
  model_not_allowed: t('This data may not go to that model. Choose another, or ask an admin.'),
  model_auth: t("The model's provider refused the key. Tell an admin."),
  model_rate_limited: t("The model's provider is limiting requests. Try again shortly."),
  model_overloaded: t("The model's provider is overloaded. Try again shortly."),
  model_unreachable: t('The model cannot be reached. Try again, or tell an admin.'),
  model_stalled: t('The model stopped answering. Try again.'),
  model_bad_stream: t("The model's reply broke off. Try again."),
  model_context_overflow: t('The message is too long for this model. Send less, or attach it as a file.'),
  model_content_filter: t("The provider's content filter blocked this. Reword the message."),
  interrupted: t('The server restarted. Send a message to go on.'),
  server_stopping: t('The server restarted. Send a message to go on.'),
  max_tokens: t('The reply is too long, and was cut off. Ask for less at a time.'),
  max_iterations: t('The turn took too many steps. Send a message to go on.'),
  timeout: t('The turn ran out of time. Send a message to go on.'),
};

export function explain(error: unknown): string {
  if (error instanceof TypeError) return t('The server cannot be reached. Check your connection and try again.');
  const { code = '', message } = error as Partial<ApiError>;
  return (language !== 'en' && Object.hasOwn(BY_CODE, code) ? BY_CODE[code] : message) ?? String(error);
}

export const hasStatus = (error: unknown, status: number): boolean => error instanceof ApiError && error.status === status;
