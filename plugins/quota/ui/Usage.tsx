import { Page, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { Month } from './Month.tsx';
import { Report } from './Report.tsx';
import { t } from './text.ts';

export function Usage(): ReactNode {
  const { base } = useMe();
  return (
    <Page title={t('Usage')} description={t('What your organisation has spent on models. Days and months are in UTC.')}>
      <Month path={`${base}/quota`} />
      <Report path={`${base}/usage`} groups={['member', 'model', 'tool']} />
    </Page>
  );
}

export const OwnUsage = (): ReactNode => (
  <Page title={t('Usage')} description={t('What you have spent on models. Days and months are in UTC.')}>
    <Month path="/api/me/quota" />
    <Report path="/api/me/usage" groups={['model', 'tool']} />
  </Page>
);
