import { t } from './text.ts';

export interface Secret {
  name: string;
  reference: string;
  variable?: string;
  updatedAt: string;
  usedBy: { plugin: string; field: string }[];
}

export const placeOf = ({ plugin, field }: Partial<Secret['usedBy'][number]>): string => `${plugin} › ${field}`;

/** A model profile keeps its key under its own name, which no config mentions. */
export const profileOf = (secret = ''): string | undefined => /^model\.(.+)/.exec(secret)?.[1];

export function usersOf({ name, usedBy }: Secret): string {
  const profile = profileOf(name);
  return [...(profile ? [t('The model profile {{profile}}', { profile })] : []), ...usedBy.map(placeOf)].join(', ');
}
