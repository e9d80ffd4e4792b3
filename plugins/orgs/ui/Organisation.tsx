import { Button } from 'antd';
import { CopyButton, Page, SaveForm, Section, api, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { NameField } from './parts.tsx';
import { t } from './text.ts';

export function Organisation(): ReactNode {
  const { org, base } = useMe();
  return (
    <Page title={t('Organisation')}>
      <Section title={t('Details')}>
        <SaveForm<{ name: string }> initial={org} save={(values) => api.request('PATCH', base, values)}>
          <NameField label={t("The organisation's name")} />
        </SaveForm>
        <div className="row">
          <span className="muted">{t('Its id in the API')}</span>
          <code>{org.id}</code>
          <CopyButton text={org.id} />
        </div>
      </Section>
      <Section
        title={t('Export or delete')}
        description={t(
          "An export holds every member's private conversations, so only the operator of this server can make one. Only they can delete the organisation, too.",
        )}
        actions={<Button href="#/operator/organisations">{t("Open the operator's page")}</Button>}
      />
    </Page>
  );
}
