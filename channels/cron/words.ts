import type { JsonObject, Rights } from 'ffai-agent/sdk';
import type { Used } from './schedule.ts';

export type Say = (text: string, values?: object) => string;

/** In the member's language. `{name}` stands for a value. */
export const say =
  ({ settings }: Used, rights: Pick<Rights, 'member'> | undefined): Say =>
  (text, values = {}) =>
    settings.plugin
      .translate(text, rights?.member.language ?? 'en')
      .replace(/\{(\w+)\}/g, (_, name: string) => String((values as JsonObject)[name]));

export const timeIn = (language: string, timeZone: string, at: string): string =>
  new Date(at).toLocaleString(language, { timeZone, dateStyle: 'full', timeStyle: 'short' });
