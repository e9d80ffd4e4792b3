import { useSyncExternalStore } from 'react';

export type Theme = 'system' | 'light' | 'dark';

const KEY = 'ffai.theme';
const system = matchMedia('(prefers-color-scheme: dark)');

function subscribe(changed: () => void): () => void {
  system.addEventListener('change', changed);
  addEventListener('storage', changed);
  return () => {
    system.removeEventListener('change', changed);
    removeEventListener('storage', changed);
  };
}

const chosen = (): Theme => (localStorage.getItem(KEY) as Theme | null) ?? 'system';

export function setTheme(theme: Theme): void {
  localStorage.setItem(KEY, theme);
  dispatchEvent(new Event('storage'));
}

export const useTheme = (): Theme => useSyncExternalStore(subscribe, chosen);
export const useIsDark = (): boolean =>
  useSyncExternalStore(subscribe, () => (chosen() === 'system' ? system.matches : chosen() === 'dark'));
