import type { SessionItem } from 'ffai-agent/sdk/client';
import { Empty, Loaded, useApi } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { NavLink } from '../Frame.tsx';
import { t } from '../text.ts';

interface Hits {
  items: { sessionId: string; title: string; snippet?: string }[];
  isComplete?: boolean;
}

/** Titles are searched always, and what was said where the plugin `history` is on. */
export function Found({ wanted }: { wanted: string }): ReactNode {
  const query = `?limit=30&q=${encodeURIComponent(wanted.toWellFormed())}`;
  const titled = useApi<{ items: SessionItem[] }>(`/api/sessions${query}`, { keepPreviousData: true });
  const said = useApi<Hits>(`/api/history${query}`, {
    keepPreviousData: true,
    refreshInterval: (hits?: Hits) => (hits?.isComplete === false ? 1000 : 0),
  });
  return (
    <Loaded from={titled}>
      {({ items }) => {
        const hits: Hits['items'] = [...items.map(({ id, title }) => ({ sessionId: id, title })), ...(said.data?.items ?? [])];
        const unique = [...new Map(hits.map((hit) => [hit.sessionId, hit])).values()];
        if (unique.length === 0) return !said.data && !said.error ? null : <Empty title={t('Nothing matches')} />;
        return unique.map(({ sessionId, title, snippet }) => (
          <NavLink key={sessionId} to={`/s/${sessionId}`}>
            <span className="found">
              <span className="clipped">{title}</span>
              {snippet && snippet !== title && <span className="muted small">{snippet}</span>}
            </span>
          </NavLink>
        ));
      }}
    </Loaded>
  );
}
