import { Drawer } from 'antd';
import type { AuditItem } from 'ffai-agent/sdk/client';
import { ActionButton, Json, api, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { useActors } from './members.ts';
import { t } from './text.ts';
import { Timeline } from './Timeline.tsx';
import { TYPES } from './words.tsx';

/** An event of a session opens that session's timeline, and any other just itself. */
export function EventDrawer({ event, close }: { event: AuditItem; close(): void }): ReactNode {
  const [{ base, can }, { nameOf }, [erasures, setErasures]] = [useMe(), useActors(), useState(0)];
  const session = /^session:(.+)/.exec(event.chain)?.[1];
  const erase = (): Promise<void> => api.request('POST', `${base}/erasures`, { session }).then(() => setErasures(erasures + 1));
  const title = `${session ? t('Session') : (TYPES[event.type] ?? event.type)} · ${nameOf(event.actor)}`;
  return (
    <Drawer open size={Math.min(720, innerWidth)} title={title} onClose={close}>
      {session ? (
        <Timeline key={erasures} path={`${base}/audit/sessions/${session}`} found={event.seq}>
          {can('audit.erase') && (
            <ActionButton
              danger
              run={erase}
              confirm={t("Erase this session's content?")}
              consequence={t('Its messages, files and the arguments of its writes are erased for good. Its events stay.')}
              verb={t('Erase')}
              done={t('Erased')}
            >
              {t('Erase the content')}
            </ActionButton>
          )}
        </Timeline>
      ) : (
        <Json title={event.type} value={event} />
      )}
    </Drawer>
  );
}
