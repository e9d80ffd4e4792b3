import { MessageOutlined } from '@ant-design/icons';
import { ACTIONS, ActionButton, AddButton, Badge, DataTable, Empty, Page, api, formatTime, useAll } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Account, Channel } from './data.ts';
import { LinkDialog } from './LinkDialog.tsx';
import { t } from './text.ts';

type Link = Account & { id: string; by: 'directory' | 'code'; createdAt: string };

const Unlink = ({ link: { id, name, title, by } }: { link: Link }): ReactNode => (
  <ActionButton
    danger
    size="small"
    confirm={t('Unlink {{name}}?', { name: name ?? title })}
    consequence={
      by === 'code'
        ? t('It can no longer act as you, and gets no more notifications.')
        : t('It gets no more notifications. Your work account links it again when you next write there.')
    }
    done={t('Unlinked')}
    run={() => api.request('DELETE', `/api/chat-links/${id}`)}
  >
    {t('Unlink')}
  </ActionButton>
);

export function Accounts(): ReactNode {
  const [links, { data: channels }] = [useAll<Link>('/api/chat-links'), useAll<Channel>('/api/chat-channels')];
  const titles = channels?.map(({ title }) => title).join(', ');
  return (
    <Page
      title={t('Chat accounts')}
      description={t('Where you talk to the agent outside this page. A linked account acts with your rights.')}
      actions={titles && <AddButton verb={t('Enter a code')}>{(close) => <LinkDialog close={close} />}</AddButton>}
    >
      <DataTable
        from={links}
        rowKey="id"
        empty={
          <Empty icon={<MessageOutlined />} title={t('No chat account is linked')}>
            {titles
              ? t('Write to the agent in {{channels}}. If it does not know you, it gives you a code to enter here.', {
                  channels: titles,
                })
              : channels && t('An admin has yet to switch on a chat channel.')}
          </Empty>
        }
        columns={[
          {
            title: t('Account'),
            render: (_, { name, title }) => (
              <>
                {name ?? t('No name given')} <Badge>{title}</Badge>
              </>
            ),
          },
          {
            title: t('Linked'),
            responsive: ['md'],
            render: (_, { by, createdAt }) =>
              `${by === 'code' ? t('By a code') : t('By your work account')} · ${formatTime(createdAt)}`,
          },
          { ...ACTIONS, render: (_, link) => <Unlink link={link} /> },
        ]}
      />
    </Page>
  );
}
