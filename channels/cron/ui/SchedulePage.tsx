import { Alert, Button } from 'antd';
import { ActionButton, BackLink, Loaded, Page, Section, api, formatTime, locale, useApi } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import type { ScheduleView } from '../views.ts';
import { HOME, LIVE, pathOf, useChoices } from './data.ts';
import { Controls, Next, When } from './parts.tsx';
import { Runs } from './Runs.tsx';
import { ScheduleDialog } from './ScheduleDialog.tsx';
import { t } from './text.ts';

const PAUSED = {
  failures: t('It was paused after five failures in a row. Put right what stops it, then resume it.'),
  suspended: t('It was paused while your account was suspended.'),
  member: undefined,
};

const listed = (items: readonly string[]): string => new Intl.ListFormat(locale, { style: 'narrow' }).format(items);

function Facts({ schedule }: { schedule: ScheduleView }): ReactNode {
  const { prompt, nextRuns, to, webhookHost: host, approved, tools, folder } = schedule;
  const destinations = useChoices().data?.destinations;
  const titles = to.map((name) => destinations?.find((place) => place.name === name)?.title ?? name);
  const facts: [string, ReactNode][] = [
    [
      t('Next runs'),
      nextRuns.length > 0 ? nextRuns.map((at) => <div key={at}>{formatTime(at)}</div>) : <Next schedule={schedule} />,
    ],
    [t('Send the result to'), listed([t('Your inbox'), ...titles, ...(host ? [t('Webhook at {{host}}', { host })] : [])])],
    [t('Pre-approved tools'), listed(approved) || t('None')],
    [t('Limited to these tools'), tools && (listed(tools) || t('None'))],
    [t('Folder'), folder && t('That of the session which made it')],
  ];
  return (
    <Section title={t('Task')}>
      <div className="plain-text">{prompt}</div>
      <dl className="columns schedule-facts">
        {facts.map(
          ([label, value]) =>
            value && (
              <div key={label}>
                <dt className="muted small">{label}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
    </Section>
  );
}

export function SchedulePage({ id }: { id: string }): ReactNode {
  const [[isEditing, setEditing], [isGone, setGone]] = [useState(false), useState(false)];
  const loading = useApi<ScheduleView>(isGone ? undefined : pathOf({ id }), LIVE);

  /** The page stops reading the schedule before the screen's data is read again. */
  async function remove(): Promise<void> {
    await api.request('DELETE', pathOf({ id }));
    flushSync(() => setGone(true));
    location.hash = HOME;
  }

  return (
    <Loaded from={loading}>
      {(schedule) => (
        <Page
          title={schedule.name}
          description={<When schedule={schedule} />}
          actions={
            <>
              <Controls schedule={schedule} />
              <Button onClick={() => setEditing(true)}>{t('Edit')}</Button>
              <ActionButton
                danger
                confirm={t('Delete this schedule?')}
                consequence={t('It will not run again. The sessions of its runs stay in your archive.')}
                run={remove}
              >
                {t('Delete')}
              </ActionButton>
            </>
          }
        >
          <BackLink href={HOME}>{t('Schedules')}</BackLink>
          {schedule.pausedBy && PAUSED[schedule.pausedBy] && <Alert type="warning" showIcon title={PAUSED[schedule.pausedBy]} />}
          <Facts schedule={schedule} />
          <Runs id={id} />
          {isEditing && <ScheduleDialog schedule={schedule} close={() => setEditing(false)} />}
        </Page>
      )}
    </Loaded>
  );
}
