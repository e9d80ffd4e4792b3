import type { IncomingMessage, ServerResponse } from 'node:http';
import { parse, serialize } from 'cookie';
import { LIFETIME_MS, type Used } from './credentials.ts';

const COOKIES = {
  member: { name: 'ffai_session', path: '/', lifetime: LIFETIME_MS.cookie! },
  /** The sessions in other organisations, with dots between them. They open nothing until one is switched to. */
  others: { name: 'ffai_others', path: '/api', lifetime: LIFETIME_MS.cookie! },
  operator: { name: 'ffai_operator', path: '/api', lifetime: LIFETIME_MS.operator! },
};

export const cookieIn = ({ headers }: IncomingMessage, which: keyof typeof COOKIES): string | undefined =>
  parse(headers.cookie ?? '')[COOKIES[which].name];

/** An empty value removes it, if the browser has it. */
export function setCookie({ settings }: Used, response: ServerResponse, which: keyof typeof COOKIES, value: string): void {
  if (!value && !cookieIn(response.req, which)) return;
  const { name, path, lifetime } = COOKIES[which];
  const [secure, maxAge] = [settings.env.FFAI_PUBLIC_URL?.startsWith('https:'), value ? lifetime / 1000 : 0];
  response.appendHeader('set-cookie', serialize(name, value, { httpOnly: true, sameSite: 'lax', path, secure, maxAge }));
}
