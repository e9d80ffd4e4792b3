import { useApi, type Loading } from 'ffai-agent/sdk/ui';
import type { Place } from '../choices.ts';

export const HOME = '#/app/schedules';

/** Runs begin and end while the page is open. */
export const LIVE = { refreshInterval: 3000 };

export const pathOf = ({ id }: { id: string }): string => `/api/schedules/${id}`;

export const useChoices = (): Loading<{ destinations: Place[]; tools: { name: string; description: string }[] }> =>
  useApi('/api/schedule-choices');
