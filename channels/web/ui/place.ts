// An app's request to connect is kept while its member signs in, which may end in another tab or by way of another site.
const KEY = 'ffai.connecting';
/** As long as the server keeps the request. */
const KEPT_MS = 1_800_000;

function kept(): string | undefined {
  const { path, until = 0 } = JSON.parse(localStorage.getItem(KEY) ?? '{}') as { path?: string; until?: number };
  return until > Date.now() ? path : undefined;
}

export const isAppWaiting = (): boolean => kept() !== undefined;

export function keepPlace(): void {
  if (location.hash.startsWith('#/connect/'))
    localStorage.setItem(KEY, JSON.stringify({ path: location.hash.slice(1), until: Date.now() + KEPT_MS }));
}

/** Where to go back to, once, unless the address names a page of its own. */
export function takePlace(): string | undefined {
  const path = kept();
  localStorage.removeItem(KEY);
  return location.hash.length <= '#/'.length ? path : undefined;
}
