// The first run: a choice between the sample organisation and the steps that plugins contribute.
import { ExperimentOutlined, RocketOutlined } from '@ant-design/icons';
import { Button, Steps } from 'antd';
import type { SignIns } from 'ffai-agent/sdk/client';
import { ActionButton, Loaded, api, locale, operatorApi, useApi, type StepProps } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { restart } from './arrival.ts';
import { Door } from './Door.tsx';
import { PluginPage, usePages } from './pages.tsx';
import { t } from './text.ts';

/** The sample admin takes this browser's language and time zone. */
async function openDemo(): Promise<never> {
  await operatorApi.request('POST', '/api/demo');
  await api.request('PATCH', '/api/me', { language: locale, timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone });
  return restart();
}

export default function Setup({ step }: { step?: string }): ReactNode {
  const [[, navigate], pages] = [useLocation(), usePages('setup')];
  const isOperator = useApi<SignIns>('/api/sign-in').data?.operator;
  return (
    <Loaded from={pages}>
      {(steps) => {
        const at = steps.findIndex(({ name }) => name === step);
        const goTo = (index: number): void => navigate(steps[index] ? `/setup/${steps[index].name}` : '/');
        const props: StepProps = { next: () => goTo(at + 1) };
        if (at >= 0)
          return (
            <Door title={steps[at]!.title} isWide>
              <Steps size="small" type="dot" responsive={false} current={at} items={steps.map(({ title }) => ({ title }))} />
              <PluginPage page={steps[at]!} props={props} />
              <div className="row door-foot">
                <Button type="text" onClick={() => (at === 0 ? navigate('/setup') : goTo(at - 1))}>
                  {t('Back')}
                </Button>
                <Button type="text" onClick={props.next}>
                  {t('Skip for now')}
                </Button>
              </div>
            </Door>
          );
        return (
          <Door title={t('Welcome')} isWide>
            <p className="muted">
              {t(
                'Your people work with a model that acts on your systems, with their own rights, and every step goes on the record.',
              )}
            </p>
            <div className="choices">
              <section>
                <RocketOutlined aria-hidden />
                <h2>{t('Set up your organisation')}</h2>
                <p className="muted">{t('Name it, connect a model and invite people. It takes about three minutes.')}</p>
                <Button type="primary" onClick={() => goTo(0)}>
                  {t('Start')}
                </Button>
              </section>
              {isOperator && (
                <section>
                  <ExperimentOutlined aria-hidden />
                  <h2>{t('Look around first')}</h2>
                  <p className="muted">
                    {t('A separate organisation with fictitious projects and approvals. It needs no model.')}
                  </p>
                  <ActionButton run={openDemo}>{t('Open the demo')}</ActionButton>
                </section>
              )}
            </div>
          </Door>
        );
      }}
    </Loaded>
  );
}
