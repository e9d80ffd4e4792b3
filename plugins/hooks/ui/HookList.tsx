import { BranchesOutlined, PlusOutlined } from '@ant-design/icons';
import { Button, Switch } from 'antd';
import { Badge, DataTable, Empty, Page, api, formatTime, useAction, type Loading } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { EVENTS } from './events.ts';
import { FORMS, formOf, type Hook, type Owner } from './hook.ts';
import { t } from './text.ts';

const RECENT_MS = 7 * 24 * 3600_000;

const RecentFailure = ({ lastFailure: run }: Hook): ReactNode =>
  run &&
  Date.now() - Date.parse(run.at) < RECENT_MS && (
    <div className="small plain-text">
      <Badge tone="bad">{t('Failed {{time}}', { time: formatTime(run.at) })}</Badge>{' '}
      <span className="muted">{run.error?.slice(0, 160)}</span>
    </div>
  );

export function HookList({ owner, hooks }: { owner: Owner; hooks: Loading<Hook[]> }): ReactNode {
  const act = useAction();
  // Left without its address, a webhook keeps the one that it has.
  const turn = ({ name, url, updatedAt, lastFailure, ...definition }: Hook, enabled: boolean): void =>
    void act(() => api.request('PUT', `${owner.base}/hooks/${name}`, { ...definition, enabled }));
  return (
    <Page
      title={t('Hooks')}
      description={
        owner.isOrg
          ? t("Checks that run in every member's sessions, in the order of their names.")
          : t("Checks that run in your own sessions, after the organisation's.")
      }
      actions={
        <Button type="primary" href={`${owner.home}/new`} icon={<PlusOutlined aria-hidden />}>
          {t('New hook')}
        </Button>
      }
    >
      <DataTable<Hook>
        from={hooks}
        rowKey="name"
        empty={
          <Empty icon={<BranchesOutlined />} title={t('No hooks yet')}>
            {t('A hook can check a message, hold a tool call for confirmation, or tell another system what happened.')}
          </Empty>
        }
        columns={[
          {
            title: t('Name'),
            render: (_, hook) => (
              <>
                <a className="plain-text" href={`${owner.home}/edit/${hook.name}`}>
                  {hook.name}
                </a>
                <RecentFailure {...hook} />
              </>
            ),
          },
          {
            title: t('Event'),
            responsive: ['sm'],
            render: (_, hook) => (
              <>
                <div>{EVENTS[hook.event].title}</div>
                {hook.if && <code className="muted plain-text">{hook.if}</code>}
              </>
            ),
          },
          { title: t('Kind'), responsive: ['md'], render: (_, hook) => <Badge>{FORMS[formOf(hook)]}</Badge> },
          {
            title: t('On'),
            width: 72,
            render: (_, hook) => (
              <Switch
                aria-label={t('Run {{name}}', { name: hook.name })}
                checked={hook.enabled ?? true}
                onChange={(isOn) => turn(hook, isOn)}
              />
            ),
          },
        ]}
      />
    </Page>
  );
}
