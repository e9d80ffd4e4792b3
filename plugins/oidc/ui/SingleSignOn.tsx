import { Alert } from 'antd';
import { ActionButton, Code, Failure, Loaded, Page, Section, Waiting, api, useApi, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { ProviderForm, type Config } from './ProviderForm.tsx';
import { t } from './text.ts';
import { Unlink } from './Unlink.tsx';

export function SingleSignOn(): ReactNode {
  const { base, org } = useMe();
  const path = `${base}/plugins/oidc`;
  const [plugin, address] = [useApi<{ config: Config; pilotRoles: string[] }>(path), useApi<{ url: string }>('/api/address')];
  const check = useApi<object>(`${base}/oidc`);
  // Loaded anew, since this page and its routes are gone.
  const switchOff = (): Promise<void> =>
    api
      .request('PUT', path, { enabled: false })
      .then(() => new Promise(() => (location.replace('#/admin/sign-in'), location.reload())));

  return (
    <Page
      title={t('Single sign-on')}
      description={t('Sign-in through an OpenID Connect provider, such as Entra ID.')}
      actions={
        <ActionButton
          danger
          confirm={t('Switch single sign-on off?')}
          consequence={t('People stay signed in, but need a one-time link next time. The settings are kept.')}
          run={switchOff}
        >
          {t('Switch off')}
        </ActionButton>
      }
    >
      {check.error ? (
        <Failure error={check.error} retry={check.reload} />
      ) : check.data ? (
        <Alert type="success" showIcon title={t('The provider answers. Sign in once to test the client ID and secret.')} />
      ) : (
        <Waiting />
      )}
      <Section title={t('Addresses')}>
        <Loaded from={address}>
          {({ url }) => (
            <>
              <Code title={t('Redirect URI, for the provider')} text={`${url}/api/sign-in/oidc-callback`} />
              <Code title={t('Sign-in address, for your people')} text={`${url}/api/sign-in/oidc/${org.id}`} />
            </>
          )}
        </Loaded>
      </Section>
      <Section title={t('Identity provider')}>
        <Loaded from={plugin}>
          {({ config, pilotRoles }) => (
            <ProviderForm
              config={config}
              save={(changed) => api.request('PUT', path, { enabled: true, pilotRoles, config: changed })}
            />
          )}
        </Loaded>
      </Section>
      <Unlink />
    </Page>
  );
}
