// Reading from the server. What a screen has read is kept, and read again after any action and when the window regains focus.
import { createContext, use, useEffect } from 'react';
import useSWR, { type SWRConfiguration } from 'swr';
import useSWRInfinite from 'swr/infinite';
import { Client, type Me, type Page } from '../client/index.ts';

/** It acts as the member who is signed in. */
export const api = new Client();

/** It acts as the operator, where this browser has signed in as that too. */
export const operatorApi = new Client({ asOperator: true });

/** `operatorApi` on the operator's pages. */
export const ClientContext = createContext(api);
export const useClient = (): Client => use(ClientContext);

export const MeContext = createContext<Me | undefined>(undefined);

/** `base` is the path of the organisation's routes. */
export function useMe(): Me & { base: string; can(permission: string): boolean } {
  const me = use(MeContext)!;
  const { permissions } = me.member;
  return { ...me, base: `/api/orgs/${me.org.id}`, can: (code) => permissions.includes('*') || permissions.includes(code) };
}

export interface Loading<T> {
  /** Absent until it has been read. */
  data?: T;
  error?: unknown;
  reload(): Promise<unknown>;
}

const shown = new Set<() => Promise<unknown>>();

/** Reads again all that is on the screen. */
export const reloadAll = async (): Promise<void> => void (await Promise.allSettled([...shown].map((reload) => reload())));

function useShown<T>(loading: Loading<T>, key: unknown): Loading<T> {
  useEffect(() => {
    const reload = (): Promise<unknown> => loading.reload();
    shown.add(reload);
    return () => void shown.delete(reload);
  }, [key]);
  return loading;
}

function useRead<T>(path: string | undefined, kind: 'one' | 'all', options?: SWRConfiguration): Loading<T> {
  const client = useClient();
  const read = (): Promise<T> => (kind === 'all' ? (client.all(path!) as Promise<T>) : client.request<T>('GET', path!));
  const { data, error, mutate } = useSWR(path && [path, kind, client === api], read, {
    shouldRetryOnError: false,
    dedupingInterval: 300,
    ...options,
  });
  return useShown({ data, error, reload: () => mutate() }, path);
}

/** Nothing is read while there is no path. */
export const useApi = <T>(path: string | undefined, options?: SWRConfiguration): Loading<T> => useRead(path, 'one', options);

/** Every item of a short list. */
export const useAll = <T>(path: string | undefined, options?: SWRConfiguration): Loading<T[]> => useRead(path, 'all', options);

/** A long list, a page at a time. `more` is there while it goes on. */
export function useList<T>(path: string | undefined, limit = 50): Loading<T[]> & { more?: () => Promise<unknown> } {
  const client = useClient();
  const keyOf = (_index: number, before: Page<T> | null): [string, boolean] | undefined =>
    path && before?.nextCursor !== null
      ? [
          `${path}${path.includes('?') ? '&' : '?'}limit=${limit}&cursor=${encodeURIComponent(before?.nextCursor ?? '')}`,
          client === api,
        ]
      : undefined;
  const { data, error, mutate, setSize } = useSWRInfinite(keyOf, ([url]) => client.request<Page<T>>('GET', url), {
    shouldRetryOnError: false,
    dedupingInterval: 300,
    revalidateOnMount: true,
  });
  const more = data?.at(-1)?.nextCursor ? () => setSize(data.length + 1) : undefined;
  return { ...useShown({ data: data?.flatMap(({ items }) => items), error, reload: () => mutate() }, path), more };
}
