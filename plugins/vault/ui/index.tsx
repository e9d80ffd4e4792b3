import { Form, Select } from 'antd';
import { AddButton, Page, useAll, useMe, type PageProps, type Pages } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { Scan } from './Scan.tsx';
import { SecretDialog } from './SecretDialog.tsx';
import { SecretList } from './SecretList.tsx';
import { t } from './text.ts';

const Add = (where: { base: string; isOperator?: boolean }): ReactNode => (
  <AddButton verb={t('Add a secret')}>{(close) => <SecretDialog {...where} close={close} />}</AddButton>
);

function Secrets(): ReactNode {
  const { base } = useMe();
  return (
    <Page
      title={t('Secrets')}
      description={t(
        "Keys and passwords that plugins' settings name as secret://NAME. They are encrypted, and never shown again.",
      )}
      actions={<Add base={base} />}
    >
      <SecretList base={base} />
      <Scan base={base} />
    </Page>
  );
}

function Variables({ rest, go }: PageProps): ReactNode {
  const { data: orgs = [] } = useAll<{ id: string; name: string }>('/api/orgs');
  const org = orgs.find(({ id }) => id === rest)?.id;
  return (
    <Page
      title={t('Secrets from variables')}
      description={t("Let an organisation use one of this server's FFAI_SECRET_ variables as a secret.")}
      actions={org && <Add base={`/api/orgs/${org}`} isOperator />}
    >
      <Form layout="vertical" className="filter">
        <Form.Item label={t('Organisation')} htmlFor="variables-org">
          <Select
            id="variables-org"
            placeholder={t('Choose an organisation')}
            showSearch={{ optionFilterProp: 'label' }}
            options={orgs.map(({ id, name }) => ({ value: id, label: name }))}
            value={org}
            onChange={go}
          />
        </Form.Item>
      </Form>
      {org && <SecretList base={`/api/orgs/${org}`} isOperator />}
    </Page>
  );
}

export default { secrets: Secrets, variables: Variables } satisfies Pages;
