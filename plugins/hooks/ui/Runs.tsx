import { Checkbox } from 'antd';
import { DataTable, Empty, Section, formatDuration, formatTime, useApi, useMembers } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import type { Run } from './hook.ts';
import { t } from './text.ts';
import { Verdict } from './Verdict.tsx';

export function Runs({ path, isOrg }: { path: string; isOrg: boolean }): ReactNode {
  const [members, [onlyFailed, setOnlyFailed]] = [useMembers(), useState(false)];
  const read = useApi<{ runs: Run[] }>(`${path}/runs?failed=${onlyFailed}`);
  const runs = read.data?.runs.map((run, key) => ({ ...run, key }));
  return (
    <Section
      title={t('Runs')}
      description={t('The latest 100. Of a busy hook, only some of the runs that passed are kept.')}
      actions={
        <Checkbox checked={onlyFailed} onChange={({ target }) => setOnlyFailed(target.checked)}>
          {t('Only failures')}
        </Checkbox>
      }
    >
      <DataTable<Run>
        from={{ ...read, data: runs }}
        empty={<Empty title={onlyFailed ? t('No failures') : t('It has not run yet')} />}
        columns={[
          { title: t('Time'), render: (_, { at }) => formatTime(at) },
          {
            title: t('Member'),
            hidden: !isOrg || !members,
            responsive: ['md'],
            render: (_, { member }) => members?.find(({ id }) => id === member)?.name,
          },
          { title: t('Result'), render: (_, { decision, error }) => <Verdict decision={decision} error={error} /> },
          { title: t('Took'), responsive: ['md'], align: 'right', render: (_, { ms }) => formatDuration(ms) },
        ]}
      />
    </Section>
  );
}
