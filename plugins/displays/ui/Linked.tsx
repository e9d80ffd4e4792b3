import type { RenderedDisplay } from 'ffai-agent/sdk';
import { Empty, Loaded, Page, formatTime, hasStatus, useApi } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { Drawing } from './Drawing.tsx';
import { t } from './text.ts';

export function Linked({ token }: { token: string }): ReactNode {
  const linked = useApi<Omit<RenderedDisplay, 'session' | 'versions'> & { expiresAt: string }>(
    `/api/display-links/${encodeURIComponent(token)}`,
  );
  if (hasStatus(linked.error, 404))
    return (
      <Empty title={t('This link does not open')}>{t('It has expired, has been revoked, or is for another organisation.')}</Empty>
    );
  return (
    <Loaded from={linked}>
      {(display) => (
        <Page
          title={display.title}
          description={t('Shared with you, read-only, until {{time}}.', { time: formatTime(display.expiresAt) })}
        >
          <div className="display-large">
            <Drawing display={display} />
          </div>
        </Page>
      )}
    </Loaded>
  );
}
