import { Alert } from 'antd';
import { Empty, Loaded, Page, SearchBox, useAll, useApi, useMe, type PageProps } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from '../text.ts';
import { addressOf, isFixed, type Plugin } from './data.ts';
import { PluginPage } from './PluginPage.tsx';
import { PluginSwitch, StateBadge } from './PluginSwitch.tsx';

const Group = ({ title, note, plugins }: { title: string; note: string; plugins: Plugin[] }): ReactNode =>
  plugins.length > 0 && (
    <section className="stack">
      <div>
        <h2 className="plugin-heading">{title}</h2>
        <span className="muted">{note}</span>
      </div>
      <ul className="plugin-list">
        {plugins.map((plugin) => (
          <li key={plugin.id}>
            <div className="row">
              <a className="plugin-name" href={addressOf(plugin.id)}>
                {plugin.id}
              </a>
              <span className="grow">
                <StateBadge plugin={plugin} />
              </span>
              <PluginSwitch plugin={plugin} />
            </div>
            <span className="muted">{plugin.description}</span>
          </li>
        ))}
      </ul>
    </section>
  );

function List(): ReactNode {
  const { base } = useMe();
  const plugins = useAll<Plugin>(`${base}/plugins`);
  const broken = useApi<{ ids: string[] }>(`${base}/broken-plugins`).data?.ids ?? [];
  const [wanted, setWanted] = useState('');
  return (
    <Page title={t('Plugins')} description={t('What the agent can do here. A change applies at once, running turns included.')}>
      {broken.length > 0 && (
        <Alert
          type="warning"
          showIcon
          title={t('Installed, but unable to run: {{names}}', { names: broken.join(', ') })}
          description={t('The operator can see why with "ffai plugin list".')}
        />
      )}
      <SearchBox value={wanted} onChange={setWanted} />
      <Loaded from={plugins}>
        {(all) => {
          const found = all.filter(({ id, description }) =>
            `${id} ${description}`.toLowerCase().includes(wanted.trim().toLowerCase()),
          );
          return found.length === 0 ? (
            <Empty title={t('Nothing matches')} />
          ) : (
            <>
              <Group
                title={t('Optional')}
                note={t('Switch one on for everyone, or open it to try it with some roles first.')}
                plugins={found.filter((plugin) => !isFixed(plugin))}
              />
              <Group
                title={t('Always on')}
                note={t('The product needs these. Some have settings.')}
                plugins={found.filter(isFixed)}
              />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

export const Plugins = ({ rest }: PageProps): ReactNode => (rest ? <PluginPage key={rest} id={rest} /> : <List />);
