import { ApiOutlined } from '@ant-design/icons';
import type { TableColumnsType } from 'antd';
import { ACTIONS, ActionButton, DataTable, Empty, api, formatTime, useAll } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

interface App {
  id: string;
  name: string;
  memberName: string;
  redirectUri: string;
  createdAt: string;
  renewedAt: string | null;
}

const placeOf = ({ protocol, host }: URL): string => (/^https?:$/.test(protocol) ? host : `${protocol}//${host}`);

export function AppTable({ path, hasMembers, hint }: { path: string; hasMembers?: boolean; hint: string }): ReactNode {
  const apps = useAll<App>(path);
  const columns: TableColumnsType<App> = [
    {
      title: t('App'),
      width: '45%',
      render: (_, { name, redirectUri }) => (
        <>
          <strong className="plain-text">{name}</strong>
          <div className="muted small plain-text">{placeOf(new URL(redirectUri))}</div>
        </>
      ),
    },
    ...(hasMembers ? [{ title: t('Member'), dataIndex: 'memberName' }] : []),
    { title: t('Connected'), responsive: ['md'], render: (_, { createdAt }) => formatTime(createdAt) },
    {
      title: t('Last active'),
      responsive: ['md'],
      render: (_, { renewedAt }) => (renewedAt ? formatTime(renewedAt) : t('Not yet')),
    },
    {
      ...ACTIONS,
      render: (_, { id, name }) => (
        <ActionButton
          size="small"
          danger
          confirm={t('Disconnect "{{name}}"?', { name })}
          consequence={t('It stops working at once. To use it again, sign in from the app.')}
          done={t('Disconnected')}
          run={() => api.request('DELETE', `${path}/${id}`)}
        >
          {t('Disconnect')}
        </ActionButton>
      ),
    },
  ];
  return (
    <DataTable
      from={{ ...apps, data: apps.data?.toSorted((a, b) => b.createdAt.localeCompare(a.createdAt)) }}
      rowKey="id"
      columns={columns}
      textOf={hasMembers ? ({ name, memberName }) => `${name} ${memberName}` : undefined}
      empty={
        <Empty icon={<ApiOutlined />} title={t('No connected apps')}>
          {hint}
        </Empty>
      }
    />
  );
}
