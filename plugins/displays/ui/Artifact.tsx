import { Button } from 'antd';
import { ActionButton, Loaded, Page, api, formatTime } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { Drawing } from './Drawing.tsx';
import { ShareDialog } from './ShareDialog.tsx';
import { useDisplay } from './stored.ts';
import { t } from './text.ts';
import { VersionPicker } from './VersionPicker.tsx';

export const DeleteButton = ({
  id,
  title,
  size,
  then,
}: {
  id: string;
  title: string;
  size?: 'small';
  then?: () => void;
}): ReactNode => (
  <ActionButton
    danger
    size={size}
    type={size ? 'text' : 'default'}
    confirm={t('Delete “{{title}}”?', { title })}
    consequence={t('Its versions and links go with it, and its session no longer shows it.')}
    run={() => api.request('DELETE', `/api/displays/${id}`).then(then)}
  >
    {t('Delete')}
  </ActionButton>
);

export function Artifact({ id, version, go }: { id: string; version?: number; go(rest: string): void }): ReactNode {
  const [stored, [isSharing, setSharing]] = [useDisplay(id, version), useState(false)];
  return (
    <Loaded from={stored}>
      {(display) => (
        <Page
          title={display.title}
          description={formatTime(display.createdAt)}
          actions={
            <>
              <VersionPicker display={display} pick={(picked) => go(`${id}/${picked}`)} />
              <Button href={`#/s/${display.session}`}>{t('Open its session')}</Button>
              {/* The page goes first, or it would read the deleted display again. */}
              <DeleteButton {...display} then={() => flushSync(() => go(''))} />
              <Button type="primary" onClick={() => setSharing(true)}>
                {t('Share')}
              </Button>
            </>
          }
        >
          <div className="display-large">
            <Drawing display={display} />
          </div>
          {isSharing && <ShareDialog {...display} close={() => setSharing(false)} />}
        </Page>
      )}
    </Loaded>
  );
}
