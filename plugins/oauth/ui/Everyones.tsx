import { Button } from 'antd';
import { Page, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { AppTable } from './AppTable.tsx';
import { t } from './text.ts';

export function Everyones(): ReactNode {
  const { base, can } = useMe();
  return (
    <Page
      title={t('Connected apps')}
      description={t('Apps that members have allowed to act as them. Each chose its own name.')}
      actions={can('plugins.manage') && <Button href="#/admin/sign-in">{t('Sign-in settings')}</Button>}
    >
      <AppTable path={`${base}/apps`} hasMembers hint={t('An app appears here once a member has signed in from it.')} />
    </Page>
  );
}
