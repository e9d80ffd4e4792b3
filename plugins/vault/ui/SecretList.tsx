import { DeleteOutlined, EditOutlined, LockOutlined } from '@ant-design/icons';
import { Space } from 'antd';
import { ACTIONS, CopyButton, DataTable, Empty, IconButton, formatTime, useAction, useAll, useClient } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { usersOf, type Secret } from './data.ts';
import { SecretDialog } from './SecretDialog.tsx';
import { t } from './text.ts';

export function SecretList({ base, isOperator }: { base: string; isOperator?: boolean }): ReactNode {
  const [client, act, secrets] = [useClient(), useAction(), useAll<Secret>(`${base}/secrets`)];
  const [editing, setEditing] = useState<Secret>();

  function remove({ name }: Secret): void {
    const path = `${base}/secrets/${name}`;
    void act(async () => {
      const places = usersOf(await client.request<Secret>('DELETE', `${path}?dryRun=true`));
      await act(() => client.request('DELETE', path), {
        confirm: t('Delete {{name}}?', { name }),
        consequence: places
          ? t('These use it, and will stop working: {{places}}', { places })
          : t("No plugin's settings name it. Its value cannot be brought back."),
        verb: t('Delete'),
        danger: true,
      });
    });
  }

  return (
    <>
      <DataTable<Secret>
        from={secrets}
        rowKey="name"
        textOf={(secret) => `${secret.name} ${usersOf(secret)}`}
        empty={
          <Empty icon={<LockOutlined />} title={t('No secrets yet')}>
            {t("A key that is typed into a plugin's settings is stored here by itself.")}
          </Empty>
        }
        columns={[
          {
            title: t('Name'),
            render: (_, { name, reference, variable }) => (
              <>
                <code className="plain-text">{name}</code>{' '}
                <CopyButton text={reference} label={t('Copy {{reference}}', { reference })} />
                {variable && <div className="muted small">{t('From the variable {{variable}}', { variable })}</div>}
              </>
            ),
          },
          { title: t('Used by'), render: (_, secret) => <span className="plain-text">{usersOf(secret) || '–'}</span> },
          { title: t('Last changed'), responsive: ['md'], render: (_, { updatedAt }) => formatTime(updatedAt) },
          {
            ...ACTIONS,
            render: (_, secret) => (
              <Space size={0}>
                <IconButton
                  label={t('Replace {{name}}', { name: secret.name })}
                  icon={<EditOutlined aria-hidden />}
                  onClick={() => setEditing(secret)}
                />
                <IconButton
                  label={t('Delete {{name}}', { name: secret.name })}
                  icon={<DeleteOutlined aria-hidden />}
                  onClick={() => remove(secret)}
                />
              </Space>
            ),
          },
        ]}
      />
      {editing && <SecretDialog base={base} name={editing.name} isOperator={isOperator} close={() => setEditing(undefined)} />}
    </>
  );
}
