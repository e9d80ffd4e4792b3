import { ApiOutlined } from '@ant-design/icons';
import { Alert, Button } from 'antd';
import { ActionButton, Badge, Empty, Loaded, Page, Section, api, formatTime, useAll, type PageProps } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { LIST, pathOf, type Connection } from './connection.ts';
import { KeyDialog } from './KeyDialog.tsx';
import { t } from './text.ts';

function Card({ connection }: { connection: Connection }): ReactNode {
  const [{ title, kind, hosts, connectedAt }, [isAsking, setAsking]] = [connection, useState(false)];
  const type = connectedAt ? 'default' : 'primary';
  const state =
    kind === 'unavailable' ? (
      <>
        <Badge tone="warn">{t('Not in use')}</Badge> {t('Its plugin or server is switched off. Your credential is still stored.')}
      </>
    ) : (
      <>
        <Badge tone={connectedAt ? 'good' : 'plain'}>{connectedAt ? t('Connected') : t('Not connected')}</Badge>{' '}
        {[hosts.join(', '), ...(connectedAt ? [formatTime(connectedAt)] : [])].join(' · ')}
      </>
    );
  const actions = (
    <>
      {kind === 'apiKey' && (
        <Button type={type} onClick={() => setAsking(true)}>
          {connectedAt ? t('Replace the key') : t('Connect with a key')}
        </Button>
      )}
      {(kind === 'oauth' || kind === 'entra') && (
        <Button type={type} href={`${pathOf(connection)}/begin`}>
          {connectedAt ? t('Sign in again') : t('Sign in to connect')}
        </Button>
      )}
      {connectedAt && (
        <ActionButton
          danger
          confirm={t('Revoke {{title}}?', { title })}
          consequence={t('Your credential is deleted here. A tool that needs it will ask you to connect again.')}
          done={t('Revoked')}
          run={() => api.request('DELETE', pathOf(connection))}
        >
          {t('Revoke')}
        </ActionButton>
      )}
    </>
  );
  return (
    <Section title={title} description={state} actions={actions}>
      {isAsking && <KeyDialog connection={connection} close={() => setAsking(false)} />}
    </Section>
  );
}

const PROBLEMS = new Map([
  ['connect_refused', t('Access was not granted, so nothing was connected. You can try again.')],
  ['discovery_failed', t('The sign-in of that server could not be started. Tell an admin: it may need a client id.')],
  ['connect_expired', t('Connecting took too long, or began in another browser. Start again.')],
]);

/** `rest` is the code of what went wrong while connecting. */
export function Connections({ rest }: PageProps): ReactNode {
  const connections = useAll<Connection>(LIST);
  return (
    <Page
      title={t('Connections')}
      description={t('Your own accounts in other systems, which tools use on your behalf. The agent never sees the credentials.')}
    >
      {rest && (
        <Alert type="warning" showIcon title={PROBLEMS.get(rest) ?? t('Connecting failed. Try again, or tell an admin.')} />
      )}
      <Loaded from={connections}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={<ApiOutlined />} title={t('Nothing to connect')}>
              {t('When an admin adds a plugin or an MCP server that needs your own account, it appears here.')}
            </Empty>
          ) : (
            <div className="stack">
              {all.map((connection) => (
                <Card key={connection.id} connection={connection} />
              ))}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
