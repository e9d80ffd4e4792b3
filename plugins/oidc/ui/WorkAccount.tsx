import { Button } from 'antd';
import { Badge, Loaded, Page, Section, useApi, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

export function WorkAccount(): ReactNode {
  const { org } = useMe();
  return (
    <Page title={t('Work account')}>
      <Loaded from={useApi<{ organisations: { id: string }[] }>('/api/me/organisations')}>
        {({ organisations }) =>
          organisations.some(({ id }) => id === org.id) ? (
            <Section
              title={t('Single sign-on')}
              description={t("You can sign in through your organisation's identity provider. An admin can undo the link.")}
              actions={<Badge tone="good">{t('Linked')}</Badge>}
            />
          ) : (
            <Section
              title={t('Single sign-on')}
              description={t("Link your account at your organisation's identity provider, and sign in there from then on.")}
              actions={
                <Button type="primary" href="/api/me/oidc">
                  {t('Link my account')}
                </Button>
              }
            />
          )
        }
      </Loaded>
    </Page>
  );
}
