import { AppstoreAddOutlined } from '@ant-design/icons';
import type { TableColumnsType } from 'antd';
import {
  ACTIONS,
  ActionButton,
  Badge,
  Code,
  CopyButton,
  DataTable,
  Empty,
  Page,
  Section,
  language,
  useAll,
  useClient,
} from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

interface Pinned {
  digest?: string;
  runtime: 'process' | 'isolate';
  grants: string[];
}

interface Item extends Pinned {
  id: string;
  version?: string;
  description?: string;
  bundled: boolean;
  active: boolean;
  broken?: string;
  earlier?: Pinned;
}

const PATH = '/api/installed-plugins';
const RUNTIMES = { process: t('Trusted'), isolate: t('Sandboxed') };

const COLUMNS: TableColumnsType<Item> = [
  {
    title: t('Plugin'),
    render: (_, { id, version, description, broken }) => (
      <>
        <strong>{id}</strong> <span className="muted">{version}</span>
        <div className="muted small plain-text">{broken ?? description}</div>
      </>
    ),
  },
  {
    title: t('Health'),
    render: (_, { broken, active }) =>
      broken ? (
        <Badge tone="bad">{t('Broken')}</Badge>
      ) : (
        <Badge tone={active ? 'good' : 'plain'}>{active ? t('Running') : t('Idle')}</Badge>
      ),
  },
  {
    title: t('Runtime'),
    responsive: ['md'],
    render: (_, { runtime, bundled }) => (
      <Badge tone={runtime === 'process' && !bundled ? 'warn' : 'plain'}>{RUNTIMES[runtime]}</Badge>
    ),
  },
  { title: t('Grants'), responsive: ['md'], render: (_, { grants }) => <span className="mono">{grants.join(', ') || '–'}</span> },
];

function Changes({ id, earlier }: Item): ReactNode {
  const client = useClient();
  return (
    <div className="row">
      {earlier && (
        <ActionButton
          size="small"
          confirm={t('Roll {{id}} back?', { id })}
          consequence={t(
            'The current version is deleted. Every organisation gets {{digest}} ({{runtime}}), with these grants: {{grants}}',
            {
              digest: earlier.digest!.slice(0, 12),
              runtime: RUNTIMES[earlier.runtime],
              grants: earlier.grants.join(', ') || '–',
            },
          )}
          done={t('Rolled back')}
          run={() => client.request('POST', `${PATH}/${id}/rollback`)}
        >
          {t('Roll back')}
        </ActionButton>
      )}
      <ActionButton
        size="small"
        danger
        confirm={t('Remove {{id}}?', { id })}
        consequence={t('It stops in every organisation. Its data and settings stay, for when it is added again.')}
        done={t('Removed')}
        run={() => client.request('DELETE', `${PATH}/${id}`)}
      >
        {t('Remove')}
      </ActionButton>
    </div>
  );
}

const OUTSIDE: TableColumnsType<Item> = [
  ...COLUMNS,
  {
    title: t('Digest'),
    responsive: ['md'],
    render: (_, { digest }) => (
      <span className="mono" style={{ whiteSpace: 'nowrap' }}>
        {digest!.slice(0, 12)} <CopyButton text={digest!} label={t('Copy the digest')} />
      </span>
    ),
  },
  { ...ACTIONS, render: (_, item) => <Changes {...item} /> },
];

export function Installed(): ReactNode {
  const plugins = useAll<Item>(`${PATH}?language=${language}`);
  const those = (bundled: boolean): typeof plugins => ({
    ...plugins,
    data: plugins.data?.filter((item) => item.bundled === bundled),
  });
  return (
    <Page
      title={t('Installed plugins')}
      description={t("What this server can run. Each organisation's admin chooses which are on.")}
    >
      <Section title={t('Outside plugins')}>
        <DataTable
          from={those(false)}
          rowKey="id"
          columns={OUTSIDE}
          empty={<Empty icon={<AppstoreAddOutlined />} title={t('No outside plugin has been added')} />}
        />
      </Section>
      <Section
        title={t('Install or upgrade')}
        description={t(
          'Run this on the server, with a folder or a tarball. The plugin runs in a sandbox unless you add --trust. No restart is needed.',
        )}
      >
        <Code title={t('Command line')} text={'npx ffai plugin add ./my-plugin\nnpx ffai plugin upgrade ./my-plugin'} />
      </Section>
      <Section
        title={t('Bundled plugins')}
        description={t('They come with the server. An idle one is loaded when it is first needed.')}
      >
        <DataTable
          from={those(true)}
          rowKey="id"
          columns={COLUMNS}
          textOf={({ id, description }) => `${id} ${description}`}
          empty={null}
        />
      </Section>
    </Page>
  );
}
