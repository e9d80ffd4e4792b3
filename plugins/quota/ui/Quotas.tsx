import { Loaded, Page, SaveForm, Section, api, useApi, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Limits } from '../entities.ts';
import { USUAL_CAPS } from '../meters.ts';
import { Amount, LIMITS } from './Amount.tsx';
import { MemberQuotas } from './MemberQuotas.tsx';
import { Prices } from './Prices.tsx';
import { t } from './text.ts';

const Fields = ({ title, children }: { title: string; children: ReactNode }): ReactNode => (
  <div role="group" aria-label={title} className="stack">
    <strong>{title}</strong>
    <div className="columns">{children}</div>
  </div>
);

export function Quotas(): ReactNode {
  const path = `${useMe().base}/quota`;
  return (
    <Page
      title={t('Quotas')}
      description={t(
        'At 80% of a monthly quota you are told, and the cheap model takes over if one is set. At 100% model calls are refused.',
      )}
    >
      <Loaded from={useApi<Limits>(path)}>
        {(limits) => (
          <>
            <Section title={t('Limits')}>
              <SaveForm<Limits> initial={limits} save={(values) => api.request('PUT', path, values)}>
                <Fields title={t('The whole organisation')}>
                  <Amount name="monthlyUsd" unit="usd" label={LIMITS.usd} />
                  <Amount name="monthlyTokens" unit="tokens" label={LIMITS.tokens} />
                  <Amount name="concurrentTurns" unit="turns" label={LIMITS.turns} placeholder={String(USUAL_CAPS.org)} />
                </Fields>
                <Fields title={t('Each member')}>
                  <Amount name="memberMonthlyUsd" unit="usd" label={LIMITS.usd} />
                  <Amount name="memberMonthlyTokens" unit="tokens" label={LIMITS.tokens} />
                  <Amount
                    name="memberConcurrentTurns"
                    unit="turns"
                    label={LIMITS.turns}
                    placeholder={String(USUAL_CAPS.member)}
                  />
                </Fields>
                <Fields title={t('Each session')}>
                  <Amount name="sessionUsd" unit="usd" label={t('Cost')} />
                  <Amount name="sessionTokens" unit="tokens" label={t('Tokens')} />
                </Fields>
              </SaveForm>
            </Section>
            <MemberQuotas />
            <Prices />
          </>
        )}
      </Loaded>
    </Page>
  );
}
