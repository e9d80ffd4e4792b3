import { KeyOutlined, PlusOutlined } from '@ant-design/icons';
import { Button, type TableColumnsType } from 'antd';
import {
  ACTIONS,
  ActionButton,
  Badge,
  DataTable,
  Empty,
  NewKeyDialog,
  Page,
  ShownOnceDialog,
  api,
  formatTime,
  useAll,
  useMe,
  type KeyItem,
} from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from './text.ts';

const nameOf = ({ name }: KeyItem): string => name ?? t('Unnamed key');

export function Keys(): ReactNode {
  const { base, member } = useMe();
  const path = `${base}/members/${member.id}/keys`;
  const keys = useAll<KeyItem>(path);
  const [[isMaking, setMaking], [made, setMade]] = [useState(false), useState<string>()];

  const columns: TableColumnsType<KeyItem> = [
    {
      title: t('Name'),
      render: (_, key) => (
        <>
          <strong className="plain-text">{nameOf(key)}</strong>
          <div className="muted small">{key.scopes?.join(', ') ?? t('All that you may do')}</div>
        </>
      ),
    },
    {
      title: t('Last used'),
      responsive: ['md'],
      render: (_, key) => (key.lastUsedAt ? formatTime(key.lastUsedAt) : t('Not yet')),
    },
    {
      title: t('Expires'),
      render: (_, { expiresAt }) =>
        !expiresAt ? (
          t('Never')
        ) : Date.parse(expiresAt) > Date.now() ? (
          formatTime(expiresAt)
        ) : (
          <Badge tone="warn">{t('Expired')}</Badge>
        ),
    },
    {
      ...ACTIONS,
      render: (_, key) => (
        <ActionButton
          size="small"
          danger
          confirm={t('Revoke "{{name}}"?', { name: nameOf(key) })}
          consequence={t('Programs that use it stop working at once. This cannot be undone.')}
          done={t('Revoked')}
          run={() => api.request('DELETE', `${path}/${key.id}`)}
        >
          {t('Revoke')}
        </ActionButton>
      ),
    },
  ];

  return (
    <Page
      title={t('API keys')}
      description={t('A key lets a program act as you, with no more rights than you have.')}
      actions={
        <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setMaking(true)}>
          {t('New key')}
        </Button>
      }
    >
      <DataTable
        from={{ ...keys, data: keys.data?.toSorted((a, b) => b.createdAt.localeCompare(a.createdAt)) }}
        rowKey="id"
        columns={columns}
        empty={
          <Empty icon={<KeyOutlined />} title={t('No keys yet')}>
            {t('Make one for each program, so that you can revoke it alone.')}
          </Empty>
        }
      />
      {isMaking && <NewKeyDialog owner={member} onMade={setMade} close={() => setMaking(false)} />}
      {made && !isMaking && (
        <ShownOnceDialog
          heading={t('Copy your key')}
          title={t('API key')}
          text={made}
          note={t('It is shown only this once. Send it in the header "Authorization: Bearer KEY".')}
          close={() => setMade(undefined)}
        />
      )}
    </Page>
  );
}
