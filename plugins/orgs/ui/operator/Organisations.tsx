import { BankOutlined, PlusOutlined } from '@ant-design/icons';
import { Button } from 'antd';
import {
  ACTIONS,
  Badge,
  DataTable,
  Empty,
  FormDialog,
  Page,
  download,
  formatTime,
  operatorApi,
  useAction,
  useAll,
  useClient,
} from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { NameField, RowMenu } from '../parts.tsx';
import { t } from '../text.ts';
import { AdminDialog } from './AdminDialog.tsx';

interface Org {
  id: string;
  name: string;
  suspended: boolean;
  createdAt: string;
}

/** A plain link cannot ask as the operator. */
const exportOf = async ({ id }: Org): Promise<void> =>
  download(`organisation-${id}.jsonl`, 'application/jsonl', await operatorApi.text(`/api/orgs/${id}/export`));

export function Organisations(): ReactNode {
  const [client, act, orgs] = [useClient(), useAction(), useAll<Org>('/api/orgs')];
  const [inviting, setInviting] = useState<Partial<Org>>();
  const [renaming, setRenaming] = useState<Org>();
  const change = ({ id }: Org, body: Partial<Org>): Promise<unknown> => client.request('PATCH', `/api/orgs/${id}`, body);

  function menuOf(org: Org): ReactNode {
    const { id, name, suspended } = org;
    const suspend = (): unknown =>
      act(() => change(org, { suspended: true }), {
        confirm: t('Suspend {{name}}?', { name }),
        consequence: t('None of its members can sign in or use a key until you lift this. Its data stays.'),
        verb: t('Suspend'),
        danger: true,
      });
    const remove = (): unknown =>
      act(() => client.request('DELETE', `/api/orgs/${id}`), {
        confirm: t('Delete {{name}}?', { name }),
        consequence: t(
          'Its members, sessions, files and secrets are deleted for good. Only its own audit chain stays. Export it first if you may need it.',
        ),
        verb: t('Delete'),
        danger: true,
      });
    return (
      <RowMenu
        name={name}
        items={[
          { key: 'rename', label: t('Rename'), onClick: () => setRenaming(org) },
          !suspended && { key: 'invite', label: t('Invite an admin'), onClick: () => setInviting(org) },
          { key: 'export', label: t('Export'), onClick: () => void act(() => exportOf(org)) },
          !suspended && { key: 'suspend', label: t('Suspend'), onClick: suspend },
          suspended && {
            key: 'lift',
            label: t('Lift the suspension'),
            onClick: () => void act(() => change(org, { suspended: false })),
          },
          suspended && { key: 'delete', label: t('Delete'), danger: true, onClick: remove },
        ]}
      />
    );
  }

  return (
    <Page
      title={t('Organisations')}
      description={t('Each has its own members, plugins and data. To delete one, suspend it first.')}
      actions={
        <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setInviting({})}>
          {t('Create an organisation')}
        </Button>
      }
    >
      <DataTable<Org>
        from={{ ...orgs, data: orgs.data?.toSorted((a, b) => a.name.localeCompare(b.name)) }}
        rowKey="id"
        textOf={({ id, name }) => `${name} ${id}`}
        empty={<Empty icon={<BankOutlined />} title={t('No organisations yet')} />}
        columns={[
          { title: t('Name'), render: (_, { name }) => <strong className="orgs-wrap">{name}</strong> },
          { title: t('Created'), responsive: ['sm'], render: (_, { createdAt }) => formatTime(createdAt) },
          {
            title: t('Status'),
            render: (_, { suspended }) => (
              <Badge tone={suspended ? 'bad' : 'good'}>{suspended ? t('Suspended') : t('Active')}</Badge>
            ),
          },
          { ...ACTIONS, render: (_, org) => menuOf(org) },
        ]}
      />
      {inviting && <AdminDialog org={inviting.id} close={() => setInviting(undefined)} />}
      {renaming && (
        <FormDialog<Org>
          title={t('Rename')}
          initial={renaming}
          save={(body) => change(renaming, body)}
          close={() => setRenaming(undefined)}
        >
          <NameField />
        </FormDialog>
      )}
    </Page>
  );
}
