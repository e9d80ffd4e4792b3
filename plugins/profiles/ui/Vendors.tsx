import { ActionButton, Badge, Loaded, Page, Section, useApi, useClient } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { CLEARANCE } from './profiles.ts';
import { t } from './text.ts';

export function Vendors(): ReactNode {
  const client = useClient();
  return (
    <Page title={t('Model vendors')} description={t('This holds for every organisation on this server.')}>
      <Loaded from={useApi<{ cleared: boolean }>(CLEARANCE)}>
        {({ cleared }) => (
          <Section
            title={t('OpenAI, Anthropic and Gemini')}
            description={t(
              'Until you clear them, nothing is sent to these vendors, whichever provider a profile uses to reach them.',
            )}
            actions={<Badge tone={cleared ? 'good' : 'warn'}>{cleared ? t('Cleared') : t('Not cleared')}</Badge>}
          >
            <div>
              <ActionButton
                type={cleared ? 'default' : 'primary'}
                danger={cleared}
                confirm={cleared ? t('Withdraw the clearance?') : t('Let data go to these vendors?')}
                consequence={
                  cleared
                    ? t('Their models stop answering at once, in every organisation.')
                    : t('Admins can then send messages, files and tool results to them.')
                }
                done={t('Saved')}
                run={() => client.request('PUT', CLEARANCE, { cleared: !cleared })}
              >
                {cleared ? t('Withdraw') : t('Give clearance')}
              </ActionButton>
            </div>
          </Section>
        )}
      </Loaded>
    </Page>
  );
}
