import type { AuditItem, Page } from 'ffai-agent/sdk/client';
import { api, type Loading } from 'ffai-agent/sdk/ui';
import { useEffect, useState } from 'react';

/** A chain only grows, so each `revision` reads just what is new. Key the component by the path. */
export function useChain(path: string, revision?: number): Loading<AuditItem[]> {
  const [state, setState] = useState<{ data?: AuditItem[]; error?: unknown }>({});

  async function read(signal?: AbortSignal): Promise<void> {
    const data = [...(state.data ?? [])];
    try {
      for (let cursor: string | null = String(data.at(-1)?.seq ?? 0); cursor !== null;) {
        const page: Page<AuditItem> = await api.request('GET', `${path}?limit=1000&cursor=${cursor}`, undefined, { signal });
        data.push(...page.items);
        cursor = page.nextCursor;
      }
      setState({ data });
    } catch (error) {
      if (!signal?.aborted) setState({ data: state.data, error });
    }
  }

  useEffect(() => {
    const leaving = new AbortController();
    void read(leaving.signal);
    return () => leaving.abort();
  }, [revision]);
  return { ...state, reload: () => read() };
}
