import { Page } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { AppTable } from './AppTable.tsx';
import { t } from './text.ts';

export const Own = (): ReactNode => (
  <Page title={t('Connected apps')} description={t('Apps that you have allowed to act as you. Each chose its own name.')}>
    <AppTable path="/api/me/apps" hint={t('An app such as an MCP client appears here once you have signed in from it.')} />
  </Page>
);
