// The member's displays. `rest` is ID, ID/VERSION or link/TOKEN.
import { BarChartOutlined } from '@ant-design/icons';
import { DataTable, Empty, Page, formatTime, useList, type PageProps } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { Artifact, DeleteButton } from './Artifact.tsx';
import { Linked } from './Linked.tsx';
import type { Item } from './stored.ts';
import { t } from './text.ts';

function List(): ReactNode {
  return (
    <Page
      title={t('Displays')}
      description={t('The tables, charts and forms from your sessions. Only you can see one until you share a link.')}
    >
      <DataTable<Item>
        from={useList('/api/displays')}
        rowKey="id"
        textOf={({ title }) => title}
        columns={[
          { title: t('Title'), render: (_, { id, title }) => <a href={`#/app/displays/${id}`}>{title}</a> },
          { title: t('Versions'), dataIndex: 'versions', responsive: ['md'] },
          { title: t('Changed'), render: (_, { updatedAt }) => formatTime(updatedAt), responsive: ['sm'] },
          {
            title: <span className="unseen">{t('Delete')}</span>,
            align: 'right',
            render: (_, item) => <DeleteButton {...item} size="small" />,
          },
        ]}
        empty={
          <Empty icon={<BarChartOutlined />} title={t('No displays yet')}>
            {t('Ask for a table, a chart or a form, and it is kept here.')}
          </Empty>
        }
      />
    </Page>
  );
}

export function Artifacts({ rest, go }: PageProps): ReactNode {
  const [id, more] = rest.split('/');
  if (!id) return <List />;
  return id === 'link' ? <Linked token={more ?? ''} /> : <Artifact id={id} version={more ? Number(more) : undefined} go={go} />;
}
