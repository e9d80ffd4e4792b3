import { Alert, Button } from 'antd';
import { ActionButton, BackLink, Page, Section, api, useAction, useApi, useMe } from 'ffai-agent/sdk/ui';
import { useEffect, useState, type ReactNode } from 'react';
import { ModelInput } from './ModelInput.tsx';
import { ModelTable } from './ModelTable.tsx';
import { makeDefault, testProfile, type Profile, type Tested } from './profiles.ts';
import { Status } from './Status.tsx';
import { TestResult } from './TestResult.tsx';
import { t } from './text.ts';

interface Props {
  profile: Profile;
  provider: string;
  /** It has just been saved. */
  isTestDue: boolean;
  onTest(): void;
  edit(): void;
  back(): void;
}

export function ProfileView({ profile, provider, isTestDue, onTest, edit, back }: Props): ReactNode {
  const [{ base }, act, { name, baseUrl, region, ofOperator, trusted, unavailable }] = [useMe(), useAction(), profile];
  const routing = useApi<{ model?: string }>(`${base}/routing`).data;
  const [[model, setModel], [tested, setTested], [isTesting, setTesting]] = [useState(''), useState<Tested>(), useState(false)];

  async function test(): Promise<void> {
    onTest();
    setTesting(true);
    await act(async () => setTested(await testProfile(base, name, model)));
    setTesting(false);
  }
  useEffect(() => void (isTestDue && test()), [isTestDue]);

  const facts = [provider, baseUrl, region, trusted && t('Trusted by the operator'), ofOperator && t("The operator's")];
  return (
    <Page
      title={name}
      description={
        <span className="plain-text">
          <Status profile={profile} /> {facts.filter(Boolean).join(' · ')}
        </span>
      }
      actions={
        !ofOperator && (
          <>
            <Button onClick={edit}>{t('Edit')}</Button>
            <ActionButton
              danger
              confirm={t('Delete the profile {{name}}?', { name })}
              consequence={
                routing?.model?.startsWith(`${name}/`)
                  ? t('Its key is deleted too. It holds the default model, so choose another under Routing.')
                  : t('Its key is deleted too, and its models can no longer be used.')
              }
              run={() => api.request('DELETE', `${base}/profiles/${name}`).then(back)}
            >
              {t('Delete')}
            </ActionButton>
          </>
        )
      }
    >
      <BackLink href="#/admin/models">{t('All profiles')}</BackLink>
      {unavailable && !tested && <Alert type="warning" showIcon title={unavailable} />}
      <Section title={t('Connection')} description={t('The test asks the endpoint for its models, and one of them for a word.')}>
        <div className="row">
          <ModelInput
            className="filter grow"
            aria-label={t('Model to test')}
            placeholder={t('The first model listed')}
            models={tested?.models ?? []}
            value={model}
            onChange={setModel}
          />
          <Button loading={isTesting} onClick={() => void test()}>
            {t('Test')}
          </Button>
        </div>
        {tested && !isTesting && (
          <TestResult tested={tested}>
            {routing && !routing.model && (
              <div className="row">
                {t('Your organisation has not chosen a default model.')}
                <ActionButton type="primary" done={t('Saved')} run={() => makeDefault(base, profile, tested)}>
                  {t('Make it the default')}
                </ActionButton>
              </div>
            )}
          </TestResult>
        )}
      </Section>
      <ModelTable profile={profile} />
    </Page>
  );
}
