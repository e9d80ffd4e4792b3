import type { Rights } from 'ffai-agent/sdk';
import { LRUCache } from 'lru-cache';
import type { Used } from './schedule.ts';

export type Say = (text: string, values?: object) => string;

/** In the member's language. `{name}` stands for a value. */
export const say =
  ({ settings }: Used, rights: Pick<Rights, 'member'> | undefined): Say =>
  (text, values) =>
    settings.plugin.translate(text, rights?.member.language ?? 'en', values);

const formats = new LRUCache<string, Intl.DateTimeFormat, [language: string, timeZone: string]>({
  max: 100,
  memoMethod: (_key, _stale, { context: [language, timeZone] }) =>
    new Intl.DateTimeFormat(language, { timeZone, dateStyle: 'full', timeStyle: 'short' }),
});

export const timeIn = (language: string, timeZone: string, at: string): string =>
  formats.memo(`${language} ${timeZone}`, { context: [language, timeZone] }).format(new Date(at));
