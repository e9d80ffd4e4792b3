import { MailOutlined } from '@ant-design/icons';
import { Modal, type TableColumnsType } from 'antd';
import {
  ACTIONS,
  ActionButton,
  DataTable,
  Empty,
  Page,
  Section,
  api,
  formatTime,
  roleName,
  useAll,
  useMe,
} from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { InviteForm } from './InviteForm.tsx';
import { Sent, useOutcomes, type Outcome } from './Sent.tsx';
import { t } from './text.ts';

interface Person {
  id: string;
  name: string;
  email: string;
  roles: string[];
  status: string;
  hasJoined: boolean;
  createdAt: string;
}

export function Invitations(): ReactNode {
  const { base } = useMe();
  const people = useAll<Person>(`${base}/members?kind=person`);
  const [[outcomes, report], [renewed, setRenewed]] = [useOutcomes(), useState<Outcome>()];
  const waiting = people.data
    ?.filter(({ hasJoined, status }) => !hasJoined && status !== 'suspended')
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt));

  async function renew({ id, email }: Person): Promise<void> {
    const { link } = await api.request<{ link?: string }>('POST', `${base}/members/${id}/invitation`);
    report({ email, link });
    setRenewed({ email, link });
  }

  const columns: TableColumnsType<Person> = [
    {
      title: t('Person'),
      render: (_, { name, email }) => (
        <div className="plain-text">
          <strong>{name}</strong>
          {name !== email && <div className="muted small">{email}</div>}
        </div>
      ),
    },
    { title: t('Role'), responsive: ['md'], render: (_, { roles }) => roles.map(roleName).join(', ') },
    { title: t('Added'), responsive: ['md'], render: (_, { createdAt }) => formatTime(createdAt) },
    {
      ...ACTIONS,
      render: (_, person) => (
        <ActionButton
          size="small"
          confirm={t('Make a new link for {{email}}?', { email: person.email })}
          consequence={t('Any earlier link of theirs stops working.')}
          run={() => renew(person)}
        >
          {t('New link')}
        </ActionButton>
      ),
    },
  ];

  return (
    <Page
      title={t('Invitations')}
      description={t('Each person gets a one-time link: by mail if this server sends mail, or else from you.')}
    >
      <Section title={t('Invite people')}>
        <InviteForm report={report} />
        <Sent outcomes={outcomes} />
      </Section>
      <Section
        title={t('Not joined yet')}
        description={t(
          'Once someone has signed in, their sessions are private. Only they or the operator can then get a new link.',
        )}
      >
        <DataTable
          from={{ ...people, data: waiting }}
          rowKey="id"
          columns={columns}
          textOf={({ name, email }) => `${name} ${email}`}
          empty={<Empty icon={<MailOutlined />} title={t('Nobody is waiting to join')} />}
        />
      </Section>
      {renewed && (
        <Modal open title={t('New link')} footer={null} onCancel={() => setRenewed(undefined)}>
          <Sent outcomes={[renewed]} />
        </Modal>
      )}
    </Page>
  );
}
