import { HistoryOutlined } from '@ant-design/icons';
import { DataTable, Empty, Section, formatTime, formatUsd, useAll } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { RunView } from '../views.ts';
import { LIVE, pathOf } from './data.ts';
import { State } from './parts.tsx';
import { t } from './text.ts';

const CAUSES = { time: t('On schedule'), catch_up: t('After downtime'), member: t('By you') };

const notesOn = ({ error, webhookError, skipped }: RunView): string[] =>
  [
    error,
    webhookError && t('Not delivered: {{why}}', { why: webhookError }),
    skipped > 0 && t('Later runs skipped while it was open: {{n}}', { n: skipped }),
  ].flatMap((note) => note || []);

export const Runs = ({ id }: { id: string }): ReactNode => (
  <Section title={t('Runs')} description={t('The last 50. Each opens its session.')}>
    <DataTable<RunView>
      from={useAll<RunView>(`${pathOf({ id })}/runs`, LIVE)}
      rowKey="position"
      empty={<Empty icon={<HistoryOutlined />} title={t('It has not run yet')} />}
      columns={[
        {
          title: t('Time'),
          render: (_, { session, dueAt }) => (session ? <a href={`#/s/${session}`}>{formatTime(dueAt)}</a> : formatTime(dueAt)),
        },
        {
          title: t('Result'),
          render: (_, run) => (
            <>
              <State run={run} />
              {notesOn(run).map((note) => (
                <div key={note} className="muted small">
                  {note}
                </div>
              ))}
            </>
          ),
        },
        { title: t('Cause'), responsive: ['md'], render: (_, { cause }) => CAUSES[cause] },
        { title: t('Cost'), responsive: ['md'], align: 'right', render: (_, { costUsd }) => formatUsd(costUsd) },
      ]}
    />
  </Section>
);
