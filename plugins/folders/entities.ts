import { defineEntity, type Folder } from 'ffai-agent/sdk';

export interface FolderRow {
  id: string;
  org: string;
  member: string | null;
  name: string;
  rules: Pick<Folder, 'model' | 'allow'> | null;
}

export const Folders = defineEntity<FolderRow>({
  table: 'folders',
  key: ['id'],
  fields: { id: 'uuid', org: 'uuid', member: 'uuid', name: 'text', rules: 'json' },
});
