import { DeleteOutlined, EditOutlined, FolderOutlined, PlusOutlined } from '@ant-design/icons';
import { Button, Space } from 'antd';
import type { Folder } from 'ffai-agent/sdk';
import { ACTIONS, Badge, DataTable, Empty, IconButton, Page, api, useAction, useAll, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { FolderDialog } from './FolderDialog.tsx';
import { t } from './text.ts';

export function Folders(): ReactNode {
  const [path, act] = [`${useMe().base}/folders`, useAction()];
  const [folders, [editing, setEditing]] = [useAll<Folder>(path), useState<{ folder?: Folder }>()];
  const remove = ({ id, name, allow }: Folder): void =>
    void act(() => api.request('DELETE', `${path}/${id}`), {
      confirm: t('Delete the folder {{name}}?', { name }),
      consequence: allow
        ? t('Its sessions stay, and lose its limits: their data can then go to any model of the organisation.')
        : t('Its sessions stay.'),
      verb: t('Delete'),
      danger: true,
    });
  return (
    <Page
      title={t('Shared folders')}
      description={t(
        'Every member has these folders for their own sessions. A folder can set the model, and limit where its data goes.',
      )}
      actions={
        <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setEditing({})}>
          {t('Add a folder')}
        </Button>
      }
    >
      <DataTable<Folder>
        from={{ ...folders, data: folders.data?.toSorted((a, b) => a.name.localeCompare(b.name)) }}
        rowKey="id"
        empty={
          <Empty icon={<FolderOutlined />} title={t('No shared folders yet')}>
            {t('For example, a folder "Confidential" whose sessions reach only your own models.')}
          </Empty>
        }
        columns={[
          { title: t('Name'), dataIndex: 'name' },
          {
            title: t('Model'),
            responsive: ['md'],
            render: (_, { model }) => model ?? <span className="muted">{t('Automatic')}</span>,
          },
          {
            title: t('Limits'),
            render: (_, { allow }) => (
              <span className="row">
                {allow?.regions && <Badge tone="accent">{t('Regions: {{names}}', { names: allow.regions.join(', ') })}</Badge>}
                {allow?.profiles && <Badge tone="accent">{t('Profiles: {{names}}', { names: allow.profiles.join(', ') })}</Badge>}
                {!allow && <span className="muted">{t('None')}</span>}
              </span>
            ),
          },
          {
            ...ACTIONS,
            render: (_, folder) => (
              <Space size={0}>
                <IconButton
                  label={t('Edit {{name}}', { name: folder.name })}
                  icon={<EditOutlined aria-hidden />}
                  onClick={() => setEditing({ folder })}
                />
                <IconButton
                  label={t('Delete {{name}}', { name: folder.name })}
                  icon={<DeleteOutlined aria-hidden />}
                  onClick={() => remove(folder)}
                />
              </Space>
            ),
          },
        ]}
      />
      {editing && <FolderDialog {...editing} close={() => setEditing(undefined)} />}
    </Page>
  );
}
