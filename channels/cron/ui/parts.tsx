import { ActionButton, Badge, api, formatTime, useMe, type Tone } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { RunView, ScheduleView } from '../views.ts';
import { pathOf } from './data.ts';
import { t } from './text.ts';
import { inWords } from './timing.ts';

type Props = { schedule: ScheduleView };

const STATES: Record<RunView['state'], [string, Tone]> = {
  queued: [t('Queued'), 'accent'],
  running: [t('Running'), 'accent'],
  asleep: [t('Asleep'), 'accent'],
  waiting: [t('Needs your answer'), 'warn'],
  done: [t('Reported'), 'good'],
  silent: [t('Nothing to report'), 'plain'],
  failed: [t('Failed'), 'bad'],
  cancelled: [t('Cancelled'), 'plain'],
  missed: [t('Missed'), 'warn'],
};

export const State = ({ run: { state } }: { run: RunView }): ReactNode => (
  <Badge tone={STATES[state][1]}>{STATES[state][0]}</Badge>
);

export const When = ({ schedule }: Props): ReactNode =>
  inWords(schedule) + (useMe().member.timeZone === schedule.timeZone ? '' : ` · ${schedule.timeZone.replaceAll('_', ' ')}`);

export function Next({ schedule: { pausedBy, nextRuns } }: Props): ReactNode {
  if (pausedBy) return <Badge tone={pausedBy === 'member' ? 'plain' : 'bad'}>{t('Paused')}</Badge>;
  return nextRuns[0] ? formatTime(nextRuns[0]) : <span className="muted">{t('No more runs')}</span>;
}

export function Controls({ schedule, size }: Props & { size?: 'small' }): ReactNode {
  const { paused, nextRuns, lastRun } = schedule;
  const isOpen = !!lastRun && ['queued', 'running', 'asleep', 'waiting'].includes(lastRun.state);
  return (
    <>
      {(paused || nextRuns.length > 0) && (
        <ActionButton size={size} run={() => api.request('PATCH', pathOf(schedule), { paused: !paused })}>
          {paused ? t('Resume') : t('Pause')}
        </ActionButton>
      )}
      <ActionButton size={size} disabled={isOpen} done={t('Started')} run={() => api.request('POST', `${pathOf(schedule)}/runs`)}>
        {t('Run now')}
      </ActionButton>
    </>
  );
}
