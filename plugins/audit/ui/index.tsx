import { Tabs } from 'antd';
import { Page, useMe, type CanvasProps, type PageProps, type Pages } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import './audit.css';
import { Erasure } from './Erasure.tsx';
import { Events } from './Events.tsx';
import { Integrity } from './Integrity.tsx';
import { Retention } from './Retention.tsx';
import { t } from './text.ts';
import { Timeline } from './Timeline.tsx';

const READING = [
  { key: 'events', label: t('Events'), children: <Events /> },
  { key: 'integrity', label: t('Integrity'), children: <Integrity /> },
];

const ERASING = {
  key: 'erasure',
  label: t('Retention and erasure'),
  children: (
    <div className="stack">
      <Retention />
      <Erasure />
    </div>
  ),
};

function Audit({ rest, go }: PageProps): ReactNode {
  const { can } = useMe();
  const tabs = [...(can('audit.read') ? READING : []), ...(can('audit.erase') ? [ERASING] : [])];
  return (
    <Page title={t('Audit')} description={t('What members and the agent did. Conversations are not shown here.')}>
      <Tabs items={tabs} activeKey={(tabs.find(({ key }) => key === rest) ?? tabs[0])?.key} onChange={go} />
    </Page>
  );
}

const Activity = ({ session, revision }: CanvasProps): ReactNode => (
  <Timeline key={session} path={`/api/sessions/${session}/audit`} revision={revision} />
);

export default { audit: Audit, activity: Activity } satisfies Pages;
