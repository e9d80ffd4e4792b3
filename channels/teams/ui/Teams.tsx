import { Alert } from 'antd';
import {
  ActionButton,
  Badge,
  Code,
  Figure,
  Loaded,
  Page,
  Section,
  formatNumber,
  formatTime,
  useApi,
  useMe,
} from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Setup } from '../setup.ts';
import { Package } from './Package.tsx';
import { t } from './text.ts';

const VARIABLES = 'FFAI_TEAMS_APP_ID=\nFFAI_TEAMS_APP_SECRET=\nFFAI_TEAMS_APP_TENANT=';

/** `fix` says what to do. Without one the step is done, and `done` says how things stand. */
function Step({
  title,
  fix,
  done,
  children,
}: {
  title: string;
  fix?: string | false;
  done: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <Section
      title={title}
      description={fix || done}
      actions={<Badge tone={fix ? 'warn' : 'good'}>{fix ? t('To do') : t('Done')}</Badge>}
    >
      {children}
    </Section>
  );
}

function Steps({
  botId,
  botFault,
  tokenFault,
  endpoint,
  isPublic,
  pilotRoles,
  tenants,
  lastReceivedAt,
  lastFailure,
  lastSentAt,
  ...counts
}: Setup): ReactNode {
  const fault = botFault ?? tokenFault;
  return (
    <>
      {lastFailure && lastFailure.at > (lastSentAt ?? '') && (
        <Alert
          type="error"
          showIcon
          title={t('A message could not be sent on {{time}}', { time: formatTime(lastFailure.at) })}
          description={lastFailure.message}
        />
      )}
      <Step
        title={t('1. Register the bot')}
        fix={
          botFault
            ? t(
                'The operator creates an Azure Bot, adds its Microsoft Teams channel, sets these variables and restarts the server.',
              )
            : tokenFault && t('The operator checks these variables against the app registration. Its secret may have expired.')
        }
        done={t('Microsoft accepts the credentials of the bot {{id}}.', { id: botId })}
      >
        {fault && <Alert type="warning" showIcon title={fault} />}
        {fault && <Code title={t('Environment variables')} text={VARIABLES} />}
      </Step>
      <Step
        title={t('2. Give it a public address')}
        fix={
          !isPublic &&
          t('Teams calls only public HTTPS addresses. The operator puts the server behind one, and sets FFAI_PUBLIC_URL to it.')
        }
        done={t("Enter this in the Azure Bot's configuration.")}
      >
        <Code title={t('Messaging endpoint')} text={endpoint} />
      </Step>
      <Step
        title={t('3. Bind your tenant')}
        fix={
          tenants.length === 0 &&
          t('Give the operator your tenant ID, from the overview in the Entra admin centre. They bind it under Chat tenants.')
        }
        done={t('Bound to this organisation: {{tenants}}', { tenants: tenants.join(', ') })}
      />
      <Step
        title={t('4. Switch it on')}
        done={
          pilotRoles.length > 0
            ? t('On for these roles only: {{roles}}', { roles: pilotRoles.join(', ') })
            : t('On for every member.')
        }
      />
      <Step
        title={t('5. Install the app')}
        fix={
          !lastReceivedAt &&
          t(
            'Upload the package under Manage apps in the Teams admin centre, then write to the bot. If nothing arrives, check the messaging endpoint and the tenant ID.',
          )
        }
        done={t('Teams last called on {{time}}.', { time: lastReceivedAt && formatTime(lastReceivedAt) })}
      >
        <Package isReady={!botFault} />
      </Step>
      <Step
        title={t('6. Match your members')}
        fix={
          counts.people + counts.known === 0 &&
          t(
            'Single sign-on or provisioning with Entra ID matches people by their object ID. Anyone else writes to the bot, and enters its pairing code on the web.',
          )
        }
        done={t('People are matched by their Entra object ID, or else by a pairing code that the bot gives them.')}
      >
        <div className="figures">
          <Figure label={t('Members')}>{formatNumber(counts.members)}</Figure>
          <Figure label={t('With an external ID')}>{formatNumber(counts.known)}</Figure>
          <Figure label={t('Matched in Teams')}>{formatNumber(counts.people)}</Figure>
          <Figure label={t('With a personal chat')}>{formatNumber(counts.reachable)}</Figure>
        </div>
      </Step>
    </>
  );
}

export function Teams(): ReactNode {
  const setup = useApi<Setup>(`${useMe().base}/teams/setup`);
  return (
    <Page
      title={t('Microsoft Teams')}
      description={t('Members talk to the agent in personal chats, group chats and channels, and approve its work on cards.')}
      actions={<ActionButton run={() => Promise.resolve()}>{t('Check again')}</ActionButton>}
    >
      <Loaded from={setup}>{(found) => <Steps {...found} />}</Loaded>
    </Page>
  );
}
