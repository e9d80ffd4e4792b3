export interface Secret {
  name: string;
  reference: string;
  variable?: string;
  updatedAt: string;
  usedBy: { plugin: string; field: string }[];
}

export const placeOf = ({ plugin, field }: Partial<Secret['usedBy'][number]>): string => `${plugin} › ${field}`;
export const usersOf = ({ usedBy }: Pick<Secret, 'usedBy'>): string => usedBy.map(placeOf).join(', ');
