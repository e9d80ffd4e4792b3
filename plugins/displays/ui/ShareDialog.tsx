import { Input, Modal, Select } from 'antd';
import { ActionButton, CopyButton, Loaded, api, formatTime, useAll, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from './text.ts';

interface Link {
  id: string;
  version: number;
  expiresAt: string;
  token?: string;
}

const SPANS = [
  { value: 1, label: t('For an hour') },
  { value: 24, label: t('For a day') },
  { value: 168, label: t('For a week') },
  { value: 720, label: t('For 30 days') },
];

export function ShareDialog({ id, version, close }: { id: string; version: number; close(): void }): ReactNode {
  const path = `/api/displays/${id}/links`;
  const [links, [hours, setHours], [made, setMade]] = [useAll<Link>(path), useState(168), useState<Link>()];
  const address =
    made && links.data?.some((link) => link.id === made.id) && `${location.origin}/#/app/displays/link/${made.token}`;
  const rowOf = (link: Link): ReactNode => (
    <div key={link.id} className="row">
      <span className="grow">
        {t('Version {{version}}, until {{time}}', { version: link.version, time: formatTime(link.expiresAt) })}
      </span>
      <ActionButton
        danger
        type="text"
        size="small"
        confirm={t('Revoke this link?')}
        consequence={t('It stops working at once, for everyone who has it.')}
        run={() => api.request('DELETE', `${path}/${link.id}`)}
      >
        {t('Revoke')}
      </ActionButton>
    </div>
  );
  return (
    <Modal open title={t('Share')} footer={null} onCancel={close}>
      <div className="stack">
        <span className="muted">
          {t('Any member of {{name}} who has the link can read this version. Its buttons do nothing for them.', {
            name: useMe().org.name,
          })}
        </span>
        <div className="row">
          <Select className="grow" aria-label={t('How long it works')} value={hours} options={SPANS} onChange={setHours} />
          <ActionButton type="primary" run={async () => setMade(await api.request<Link>('POST', path, { version, hours }))}>
            {t('Make a link')}
          </ActionButton>
        </div>
        {address && (
          <>
            <Input
              readOnly
              aria-label={t('Link')}
              value={address}
              suffix={<CopyButton text={address} />}
              onFocus={({ target }) => target.select()}
            />
            <span className="muted small">{t('Copy it now: it is not shown again.')}</span>
          </>
        )}
        <Loaded from={links}>{(all) => all.toSorted((a, b) => a.expiresAt.localeCompare(b.expiresAt)).map(rowOf)}</Loaded>
      </div>
    </Modal>
  );
}
