import { ActionButton, Code, Figure, Loaded, Page, Section, api, formatNumber, useApi, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';
import { Tokens } from './Tokens.tsx';

function Count({ label, path }: { label: string; path: string }): ReactNode {
  const { data } = useApi<{ totalResults: number }>(`${path}?count=0`);
  return <Figure label={label}>{data ? formatNumber(data.totalResults) : '–'}</Figure>;
}

export function Provisioning(): ReactNode {
  const { base, can } = useMe();
  const scim = `${base}/scim/v2`;
  // Loaded anew, since this page and its routes are gone.
  const switchOff = (): Promise<void> =>
    api
      .request('PUT', `${base}/plugins/scim`, { enabled: false })
      .then(() => new Promise(() => (location.replace('#/admin/sign-in'), location.reload())));
  return (
    <Page
      title={t('Provisioning')}
      description={t('Lets an identity provider manage members and groups over SCIM 2.0.')}
      actions={
        can('plugins.manage') && (
          <ActionButton
            danger
            confirm={t('Switch provisioning off?')}
            consequence={t('Members stay as they are. People who leave are no longer suspended here.')}
            run={switchOff}
          >
            {t('Switch off')}
          </ActionButton>
        )
      }
    >
      <div className="figures">
        <Count label={t('Users')} path={`${scim}/Users`} />
        <Count label={t('Groups')} path={`${scim}/Groups`} />
      </div>
      <Section
        title={t('1. Give the provider this address')}
        description={t('Entra ID calls it the tenant URL, and Okta the base URL.')}
      >
        <Loaded from={useApi<{ url: string }>('/api/address')}>
          {({ url }) => <Code title={t('SCIM address')} text={url + scim} />}
        </Loaded>
      </Section>
      {can('members.manage') && can('roles.manage') ? (
        <Tokens />
      ) : (
        <Section title={t('2. Give it a token')} description={t('Ask an admin to make one.')} />
      )}
    </Page>
  );
}
