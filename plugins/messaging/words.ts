import type { Caller } from 'ffai-agent/sdk';
import type { Used } from './place.ts';

export type Translate = (text: string, values?: Record<string, string | number>) => string;

export const wordsIn =
  ({ settings }: Used, language = 'en'): Translate =>
  (text, values) =>
    settings.plugin.translate(text, language, values);

export const wordsFor = async (used: Used, caller: Caller): Promise<Translate> =>
  wordsIn(used, (await used.callers.rights(caller))?.member.language);

export const pageUrl = ({ http }: Used, page: string): string => `${http.url}/#/${page}`;
