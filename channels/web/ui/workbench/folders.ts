import { useAll } from 'ffai-agent/sdk/ui';

export interface FolderItem {
  id: string;
  name: string;
  ofOrg: boolean;
  model?: string;
  allow?: object;
}

export const useFolders = (): FolderItem[] =>
  useAll<FolderItem>('/api/folders', { revalidateIfStale: false }).data?.toSorted((a, b) => a.name.localeCompare(b.name)) ?? [];
