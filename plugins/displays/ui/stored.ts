import type { RenderedDisplay } from 'ffai-agent/sdk';
import { useApi, type Loading } from 'ffai-agent/sdk/ui';

export interface Item {
  id: string;
  session: string;
  title: string;
  versions: number;
  updatedAt: string;
}

export const useDisplay = (id: string, version?: number): Loading<RenderedDisplay> =>
  useApi(`/api/displays/${id}${version ? `?version=${version}` : ''}`, { revalidateOnFocus: false });

export const goToSession = (id: string): void => void (location.hash = `/s/${id}`);
