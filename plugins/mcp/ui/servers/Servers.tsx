import { ApiOutlined } from '@ant-design/icons';
import { AddButton, Badge, DataTable, Empty, Page, formatNumber, useAll, useMe, type PageProps } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from '../text.ts';
import { State } from './Health.tsx';
import { HOME, placeOf, type Server } from './server.ts';
import { ServerDialog } from './ServerDialog.tsx';
import { ServerPage } from './ServerPage.tsx';
import './servers.css';

/** `rest` is empty, `NAME` or `NAME/signed-in`. */
export function Servers({ rest, go }: PageProps): ReactNode {
  const servers = useAll<Server>(`${useMe().base}/mcp-servers`);
  const [name, after] = rest.split('/');
  if (name) return <ServerPage key={name} name={name} servers={servers} hasSignedIn={after === 'signed-in'} go={go} />;
  return (
    <Page
      title={t('MCP servers')}
      description={t('Their tools pass the same rules, confirmations and audit as the built-in ones.')}
      actions={
        <AddButton verb={t('Add a server')}>
          {(close) => <ServerDialog taken={servers.data?.map((server) => server.name)} close={close} onAdded={go} />}
        </AddButton>
      }
    >
      <DataTable<Server>
        from={servers}
        rowKey="name"
        empty={
          <Empty icon={<ApiOutlined />} title={t('No MCP servers yet')}>
            {t('Add one by its address, and the agent can use its tools.')}
          </Empty>
        }
        columns={[
          {
            title: t('Name'),
            render: (_, server) => (
              <>
                <a href={`#${HOME}/${server.name}`}>{server.name}</a>
                <div className="muted small mcp-brief">{placeOf(server)}</div>
              </>
            ),
          },
          { title: t('Health'), render: (_, server) => <State {...server} /> },
          {
            title: t('Tools'),
            render: (_, { counts }) => (
              <>
                {formatNumber(counts.tools)}{' '}
                {counts.unclassed > 0 && <Badge tone="warn">{t('{{number}} to class', { number: counts.unclassed })}</Badge>}
              </>
            ),
          },
        ]}
      />
    </Page>
  );
}
