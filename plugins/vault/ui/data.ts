import { t } from './text.ts';

export interface Secret {
  name: string;
  reference: string;
  variable?: string;
  updatedAt: string;
  usedBy: { plugin: string; field: string }[];
}

export const placeOf = ({ plugin, field }: Partial<Secret['usedBy'][number]>): string =>
  plugin === 'profiles' ? t('The model profile {{profile}}', { profile: field }) : `${plugin} › ${field}`;

export const usersOf = ({ usedBy }: Secret): string => usedBy.map(placeOf).join(', ');
