import { ActionButton, Badge, DataTable, Markdown, Section, api, formatTime, useApi } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

interface Version {
  version: number;
  createdAt: string;
  description: string;
  body: string;
}

/** `refresh` comes first after a restore, so that no file is asked for that the version lacks. */
export function Versions({ path, refresh }: { path: string; refresh(): Promise<unknown> }): ReactNode {
  const read = useApi<{ versions: Version[] }>(path);
  return (
    <Section title={t('Versions')} description={t('The last ten are kept.')}>
      <DataTable<Version>
        from={{ ...read, data: read.data?.versions }}
        rowKey="version"
        empty={null}
        expandable={{
          columnTitle: <span className="unseen">{t('Instructions')}</span>,
          expandedRowRender: ({ body }) => <Markdown text={body} />,
        }}
        columns={[
          { title: t('Version'), dataIndex: 'version' },
          { title: t('Saved at'), render: (_, { createdAt }) => formatTime(createdAt) },
          { title: t('Description'), dataIndex: 'description', responsive: ['lg'] },
          {
            title: <span className="unseen">{t('Restore')}</span>,
            align: 'right',
            render: (_, { version }, index) =>
              index === 0 ? (
                <Badge tone="good">{t('In use')}</Badge>
              ) : (
                <ActionButton
                  size="small"
                  confirm={t('Restore version {{version}}?', { version })}
                  consequence={t('It is saved as a new version, and applies at once.')}
                  done={t('Restored')}
                  run={() => api.request('POST', `${path}/restore`, { version }).then(refresh)}
                >
                  {t('Restore')}
                </ActionButton>
              ),
          },
        ]}
      />
    </Section>
  );
}
