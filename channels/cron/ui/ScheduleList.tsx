import { ClockCircleOutlined } from '@ant-design/icons';
import { ACTIONS, ActionButton, AddButton, DataTable, Empty, Page, Section, api, formatTime, useAll } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { ScheduleView } from '../views.ts';
import type { WakeView } from '../wakes.ts';
import { HOME, LIVE } from './data.ts';
import { Controls, Next, State, When } from './parts.tsx';
import { ScheduleDialog } from './ScheduleDialog.tsx';
import { t } from './text.ts';

const soonestFirst = (a: ScheduleView, b: ScheduleView): number =>
  (a.nextRuns[0] ?? 'never').localeCompare(b.nextRuns[0] ?? 'never') || a.name.localeCompare(b.name);

function Wakes(): ReactNode {
  const wakes = useAll<WakeView>('/api/wakes');
  if (!wakes.data?.length) return null;
  return (
    <Section title={t('Sessions that will wake')} description={t('They asked to go on later, or when something changes.')}>
      <DataTable<WakeView>
        from={wakes}
        rowKey="id"
        empty={null}
        columns={[
          {
            title: t('Task'),
            render: (_, { session, reason, tool, everyMinutes: n, until }) => (
              <>
                <a href={`#/s/${session}`}>{reason}</a>
                <div className="muted small">
                  {tool
                    ? t('Checks {{tool}} every {{n}} min until {{time}}', { tool, n, time: formatTime(until) })
                    : t('Sleeps until {{time}}', { time: formatTime(until) })}
                </div>
              </>
            ),
          },
          {
            ...ACTIONS,
            render: (_, { id }) => (
              <ActionButton
                size="small"
                confirm={t('Stop waiting?')}
                consequence={t('The session will not be woken for this.')}
                run={() => api.request('DELETE', `/api/wakes/${id}`)}
              >
                {t('Stop')}
              </ActionButton>
            ),
          },
        ]}
      />
    </Section>
  );
}

export function ScheduleList(): ReactNode {
  const schedules = useAll<ScheduleView>('/api/schedules', LIVE);
  return (
    <Page
      title={t('Schedules')}
      description={t('Tasks that the agent does for you while you are away.')}
      actions={<AddButton verb={t('New schedule')}>{(close) => <ScheduleDialog close={close} />}</AddButton>}
    >
      <DataTable<ScheduleView>
        from={{ ...schedules, data: schedules.data?.toSorted(soonestFirst) }}
        rowKey="id"
        textOf={schedules.data && schedules.data.length > 10 ? ({ name, prompt }) => `${name} ${prompt}` : undefined}
        columns={[
          {
            title: t('Name'),
            render: (_, schedule) => (
              <>
                <a href={`${HOME}/${schedule.id}`}>{schedule.name}</a>
                <div className="muted small">
                  <When schedule={schedule} />
                </div>
              </>
            ),
          },
          { title: t('Next run'), render: (_, schedule) => <Next schedule={schedule} /> },
          { title: t('Last run'), responsive: ['md'], render: (_, { lastRun }) => lastRun && <State run={lastRun} /> },
          {
            ...ACTIONS,
            responsive: ['md'],
            render: (_, schedule) => (
              <div className="row schedule-buttons">
                <Controls schedule={schedule} size="small" />
              </div>
            ),
          },
        ]}
        empty={
          <Empty icon={<ClockCircleOutlined />} title={t('No schedules yet')}>
            {t('Create one here, or ask in a session: “Every weekday at nine, send me my pending approvals.”')}
          </Empty>
        }
      />
      <Wakes />
    </Page>
  );
}
