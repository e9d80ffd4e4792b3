import { t } from './text.ts';

export const SOURCES = { bundled: t('Built in'), plugin: t('Plugin'), organisation: t('Organisation'), member: t('Yours') };

export interface Skill {
  name: string;
  description: string;
  source: keyof typeof SOURCES;
  version?: number;
  files: string[];
  warnings: string[];
  allowedTools?: string[];
  isUserInvocable: boolean;
  isModelInvocable: boolean;
}

/** Whose skills: `path` is that of their routes, and `home` the address of their page. */
export interface Owner {
  source: 'organisation' | 'member';
  path: string;
  home: string;
}
