// A token is a key of a service account that may provision.
import { KeyOutlined } from '@ant-design/icons';
import type { TableColumnsType } from 'antd';
import { ACTIONS, ActionButton, DataTable, Empty, Section, ShownOnce, api, formatTime, useAll, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from './text.ts';

const [PERMISSION, ROLE] = ['scim.provision', 'scim-provisioning'];

interface Key {
  id: string;
  createdAt: string;
  lastUsedAt: string | null;
}

export function Tokens(): ReactNode {
  const { base } = useMe();
  const accounts = useAll<{ id: string; roles: string[] }>(`${base}/members?kind=service&status=active`);
  const account = accounts.data?.find(({ roles }) => roles.includes(ROLE))?.id;
  const keysOf = (member: string): string => `${base}/members/${member}/keys`;
  const keys = useAll<Key>(account && keysOf(account));
  const [made, setMade] = useState<{ id: string; key: string }>();

  async function addAccount(): Promise<string> {
    await api.request('PUT', `${base}/roles/${ROLE}`, { permissions: [PERMISSION] });
    return (await api.request<{ id: string }>('POST', `${base}/service-accounts`, { name: t('Provisioning'), role: ROLE })).id;
  }
  const make = async (): Promise<void> =>
    setMade(await api.request('POST', keysOf(account ?? (await addAccount())), { name: 'SCIM', scopes: [PERMISSION] }));

  const columns: TableColumnsType<Key> = [
    { title: t('Made'), render: (_, { createdAt }) => formatTime(createdAt) },
    { title: t('Last used'), render: (_, { lastUsedAt }) => (lastUsedAt ? formatTime(lastUsedAt) : t('Not yet')) },
    {
      ...ACTIONS,
      render: (_, { id }) => (
        <ActionButton
          size="small"
          danger
          confirm={t('Revoke this token?')}
          consequence={t('A provider that uses it can no longer add or suspend anyone.')}
          run={() => api.request('DELETE', `${keysOf(account!)}/${id}`).then(() => made?.id === id && setMade(undefined))}
        >
          {t('Revoke')}
        </ActionButton>
      ),
    },
  ];

  return (
    <Section
      title={t('2. Give it a token')}
      description={t('It belongs to a service account, and can manage all members, admins included.')}
      actions={
        <ActionButton type="primary" disabled={!accounts.data} run={make}>
          {t('New token')}
        </ActionButton>
      }
    >
      {made && <ShownOnce title={t('Token')} text={made.key} />}
      <DataTable
        from={account ? keys : { ...accounts, data: accounts.data && [] }}
        rowKey="id"
        columns={columns}
        empty={<Empty icon={<KeyOutlined />} title={t('No token has been made here')} />}
      />
    </Section>
  );
}
