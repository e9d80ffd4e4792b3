import { MessageOutlined } from '@ant-design/icons';
import { ACTIONS, ActionButton, AddButton, Badge, DataTable, Empty, Page, useAll, useClient } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { BindDialog } from './BindDialog.tsx';
import type { Channel, Org } from './data.ts';
import { t } from './text.ts';

type Binding = { id: string; channel: string; tenant: string; org: string };

export function Tenants(): ReactNode {
  const [client, bindings] = [useClient(), useAll<Binding>('/api/chat-tenants')];
  const [{ data: channels = [] }, { data: orgs = [] }] = [useAll<Channel>('/api/chat-channels'), useAll<Org>('/api/orgs')];
  const nameOf = ({ org }: Binding): string => orgs.find(({ id }) => id === org)?.name ?? '';
  return (
    <Page
      title={t('Chat tenants')}
      description={t(
        "A tenant is a company's own space on a chat platform. Its people reach only the organisations that it is bound to.",
      )}
      actions={
        channels.length > 0 && (
          <AddButton verb={t('Bind a tenant')}>
            {(close) => <BindDialog channels={channels} orgs={orgs} close={close} />}
          </AddButton>
        )
      }
    >
      <DataTable
        from={bindings}
        rowKey="id"
        empty={
          <Empty icon={<MessageOutlined />} title={t('No tenant is bound')}>
            {t('Until one is, the agent answers nobody in a chat.')}
          </Empty>
        }
        columns={[
          { title: t('Organisation'), render: (_, binding) => nameOf(binding) },
          {
            title: t('Tenant'),
            render: (_, { channel, tenant }) => (
              <>
                <Badge>{channels.find(({ id }) => id === channel)?.title ?? channel}</Badge> {tenant}
              </>
            ),
          },
          {
            ...ACTIONS,
            render: (_, binding) => (
              <ActionButton
                danger
                size="small"
                confirm={t('Remove this tenant from {{name}}?', { name: nameOf(binding) })}
                consequence={t('Its people can no longer reach the organisation in a chat, and their accounts are unlinked.')}
                done={t('Removed')}
                run={() => client.request('DELETE', `/api/chat-tenants/${binding.id}`)}
              >
                {t('Remove')}
              </ActionButton>
            ),
          },
        ]}
      />
    </Page>
  );
}
