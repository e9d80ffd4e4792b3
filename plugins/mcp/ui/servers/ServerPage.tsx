import { Button } from 'antd';
import { ActionButton, BackLink, Empty, Loaded, Page, api, useAction, useMe, type Loading } from 'ffai-agent/sdk/ui';
import { useEffect, useState, type ReactNode } from 'react';
import { t } from '../text.ts';
import { Health } from './Health.tsx';
import { HOME, placeOf, type Server } from './server.ts';
import { ServerDialog } from './ServerDialog.tsx';
import { Tools } from './Tools.tsx';

interface Props {
  name: string;
  servers: Loading<Server[]>;
  hasSignedIn: boolean;
  go(rest: string): void;
}

export function ServerPage({ name, servers, hasSignedIn, go }: Props): ReactNode {
  const [path, act, [isEditing, setEditing]] = [`${useMe().base}/mcp-servers/${name}`, useAction(), useState(false)];
  const server = servers.data?.find((each) => each.name === name);
  const test = (): Promise<unknown> => api.request('POST', `${path}/test`);
  useEffect(() => void (hasSignedIn && act(test).then(() => go(name))), [hasSignedIn]);

  const keeper = server?.plugin
    ? t('The plugin {{plugin}} brings this server.', { plugin: server.plugin })
    : server?.command && t('The operator runs this server.');
  const actions = server && (
    <>
      <ActionButton run={test}>{t('Test')}</ActionButton>
      {!keeper && (
        <>
          <Button onClick={() => setEditing(true)}>{t('Edit')}</Button>
          <ActionButton
            danger
            confirm={t('Remove the server {{name}}?', { name })}
            consequence={t('Members lose its tools at once. Its secret and the classes of its tools are deleted.')}
            done={t('Removed')}
            run={() => api.request('DELETE', path).then(() => go(''))}
          >
            {t('Remove')}
          </ActionButton>
        </>
      )}
    </>
  );
  return (
    <Page title={name} description={server && <span className="plain-text">{keeper ?? placeOf(server)}</span>} actions={actions}>
      <BackLink href={`#${HOME}`}>{t('All servers')}</BackLink>
      <Loaded from={servers}>
        {() =>
          server ? (
            <>
              <Health {...server} />
              <Tools path={`${path}/tools`} />
            </>
          ) : (
            <Empty title={t('It does not exist, or has been deleted.')} />
          )
        }
      </Loaded>
      {isEditing && <ServerDialog server={server} close={() => setEditing(false)} />}
    </Page>
  );
}
