import { KeyOutlined } from '@ant-design/icons';
import { Alert, Button, Segmented, Tabs } from 'antd';
import { Code, Loaded, NewKeyDialog, Page, Section, useApi, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { recipesFor } from './clients-recipes.ts';
import { t } from './text.ts';

function Recipes({ url, apiKey }: { url: string; apiKey?: string }): ReactNode {
  const items = Object.entries(recipesFor(url, apiKey)).map(([key, { label, step, signIn, ...code }]) => ({
    key,
    label,
    children: (
      <div className="stack">
        <div>{step}</div>
        <Code {...code} />
        {apiKey === undefined && <div>{signIn}</div>}
      </div>
    ),
  }));
  return <Tabs items={items} tabBarGutter={20} />;
}

export function Clients(): ReactNode {
  const { member } = useMe();
  const address = useApi<{ url: string }>('/api/address');
  const [[way, setWay], [isMaking, setMaking], [made, setMade]] = [useState('browser'), useState(false), useState<string>()];
  const ways = [
    { value: 'browser', label: t('In the browser') },
    { value: 'key', label: t('With a key') },
  ];

  return (
    <Page title={t('MCP clients')} description={t('Use your tools and skills from another app. It acts as you, and is audited.')}>
      <Section title={t('How it signs in')}>
        <div className="stack">
          <div>
            <Segmented aria-label={t('How it signs in')} options={ways} value={way} onChange={setWay} />
          </div>
          {way === 'browser' ? (
            <div className="muted">{t('The app asks for your consent, and there is no key to keep safe.')}</div>
          ) : made ? (
            <Alert
              type="success"
              showIcon
              title={t('Your new key is in the text below. It is shown only this once, so copy it now.')}
            />
          ) : (
            <div className="row">
              <div className="muted grow">{t('Make a key for this app, or put one that you have in place of YOUR_KEY.')}</div>
              <Button type="primary" icon={<KeyOutlined aria-hidden />} onClick={() => setMaking(true)}>
                {t('New key')}
              </Button>
            </div>
          )}
        </div>
      </Section>
      <Section title={t('Set up the app')}>
        <Loaded from={address}>
          {({ url }) => <Recipes url={`${url}/mcp`} apiKey={way === 'key' ? (made ?? 'YOUR_KEY') : undefined} />}
        </Loaded>
      </Section>
      <Section title={t('Confirmations')} actions={<Button href="#/inbox">{t('Open the inbox')}</Button>}>
        <div className="muted">
          {t('A call that needs your confirmation waits for it. The app asks you, or gives you a link to your inbox.')}
        </div>
      </Section>
      {isMaking && <NewKeyDialog owner={member} onMade={setMade} close={() => setMaking(false)} />}
    </Page>
  );
}
