import { Alert, Form } from 'antd';
import type { Allowance } from 'ffai-agent/sdk';
import { AllowanceFields, Badge, DataTable, Empty, Loaded, Page, SaveForm, Section, api, useApi, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { lists } from '../allowance.ts';
import { useIsOperator } from './EndpointFields.tsx';
import { CLEARANCE, useProfiles, type Profile } from './profiles.ts';
import { t } from './text.ts';

function Choices({ saved, isCleared }: { saved: Allowance; isCleared: boolean }): ReactNode {
  const [{ base }, profiles, [form]] = [useMe(), useProfiles(), Form.useForm<Allowance>()];
  const [regions, names, all] = [Form.useWatch('regions', form), Form.useWatch('profiles', form), profiles.data ?? []];

  function whyNot({ name, region, needsClearance }: Profile): string | undefined {
    if (!lists(names, name)) return t('Not chosen');
    if (!lists(regions, region)) return region ? t('In another region') : t('Names no region');
    return needsClearance && !isCleared ? t('Needs clearance') : undefined;
  }

  return (
    <>
      <Section title={t('Where data may go')} description={t('A profile must pass both limits. Leave one empty for no limit.')}>
        <SaveForm<Allowance> form={form} initial={saved} save={(allow) => api.request('PUT', `${base}/model-limits`, allow)}>
          <AllowanceFields profiles={all} />
          {all.length > 0 && all.every(whyNot) && (
            <Alert type="warning" showIcon title={t('This leaves no profile, so no model would answer.')} />
          )}
        </SaveForm>
      </Section>
      <Section title={t('What this leaves')}>
        <DataTable<Profile>
          from={profiles}
          rowKey="name"
          empty={<Empty title={t('No model is connected')} />}
          columns={[
            { title: t('Profile'), dataIndex: 'name' },
            { title: t('Region'), dataIndex: 'region' },
            {
              title: t('Status'),
              render: (_, profile) => <Badge tone={whyNot(profile) ? 'warn' : 'good'}>{whyNot(profile) ?? t('Allowed')}</Badge>,
            },
          ]}
        />
      </Section>
    </>
  );
}

export function Limits(): ReactNode {
  const [limits, isOperator] = [useApi<Allowance>(`${useMe().base}/model-limits`), useIsOperator()];
  return (
    <Page
      title={t('Data limits')}
      description={t('These limits bind every model call of your organisation, including fallbacks, summaries and embeddings.')}
    >
      <Loaded from={useApi<{ cleared: boolean }>(CLEARANCE)}>
        {({ cleared }) => (
          <>
            <Loaded from={limits}>{(saved) => <Choices saved={saved} isCleared={cleared} />}</Loaded>
            <Section
              title={t('OpenAI, Anthropic and Gemini')}
              actions={<Badge tone={cleared ? 'good' : 'warn'}>{cleared ? t('Cleared') : t('Not cleared')}</Badge>}
              description={
                <>
                  {t('Only the operator, who runs this server, decides whether data may go to these vendors.')}{' '}
                  {isOperator && <a href="#/operator/vendors">{t('Model vendors')}</a>}
                </>
              }
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}
