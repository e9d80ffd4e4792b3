import { DownloadOutlined, SafetyCertificateOutlined } from '@ant-design/icons';
import { Alert, Button, type TableColumnsType } from 'antd';
import type { Checkpoint, TrailReport } from 'ffai-agent/sdk';
import { ActionButton, Badge, CopyButton, DataTable, Empty, IconButton, Loaded, Section } from 'ffai-agent/sdk/ui';
import { api, download, formatNumber, formatTime, useApi, useList, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from './text.ts';

const COLUMNS: TableColumnsType<Checkpoint> = [
  { title: t('Number'), dataIndex: 'n' },
  { title: t('Signed'), render: (_, { at }) => formatTime(at) },
  { title: t('Chains'), render: (_, { heads }) => formatNumber(heads.length) },
  {
    title: t('File'),
    render: (_, checkpoint) => (
      <IconButton
        size="small"
        label={t('Download checkpoint {{n}}', { n: checkpoint.n })}
        icon={<DownloadOutlined />}
        onClick={() => download(`checkpoint-${checkpoint.n}.json`, 'application/json', JSON.stringify(checkpoint))}
      />
    ),
  },
];

const Report = ({ valid, chains, events, checkpoints, faults }: TrailReport): ReactNode => (
  <Alert
    type={valid ? 'success' : 'error'}
    showIcon
    title={valid ? t('The trail is intact.') : t('The trail has been altered.')}
    description={
      <>
        {t('Chains: {{chains}}. Events: {{events}}. Checkpoints: {{checkpoints}}.', {
          chains: formatNumber(chains),
          events: formatNumber(events),
          checkpoints: formatNumber(checkpoints),
        })}
        {faults.map(({ chain, seq, reason }, index) => (
          <div key={index} className="plain-text">
            <code>{[chain, seq].filter(Boolean).join(' #')}</code> {reason}
          </div>
        ))}
      </>
    }
  />
);

export function Integrity(): ReactNode {
  const [path, [report, setReport]] = [`${useMe().base}/audit`, useState<TrailReport>()];
  const checkpoints = useList<Checkpoint>(`${path}/checkpoints`, 10);
  const keys = useApi<{ keys: { publicKey: string; current: boolean }[] }>(`${path}/keys`);
  const verify = async (): Promise<void> => {
    setReport(undefined);
    setReport(await api.request<TrailReport>('GET', `${path}/verify`));
  };
  return (
    <div className="stack">
      <Section
        title={t('The whole trail')}
        description={t(
          'Checks every event and message against its seal and the checkpoints. The download can be verified offline with a public key.',
        )}
      >
        <div className="row">
          <ActionButton type="primary" icon={<SafetyCertificateOutlined aria-hidden />} run={verify}>
            {t('Verify the trail')}
          </ActionButton>
          <Button icon={<DownloadOutlined aria-hidden />} href={`${path}/export`} download>
            {t('Download the trail')}
          </Button>
        </div>
        {report && <Report {...report} />}
      </Section>
      <Section
        title={t('Checkpoints')}
        description={t(
          'One is signed each minute in which something happened. Keep the latest outside this server, to be able to prove that nothing was removed.',
        )}
        actions={
          <ActionButton run={() => api.request('POST', `${path}/checkpoints`)} done={t('All events are signed')}>
            {t('Sign one now')}
          </ActionButton>
        }
      >
        <DataTable from={checkpoints} rowKey="n" columns={COLUMNS} empty={<Empty title={t('No checkpoint yet')} />} />
      </Section>
      <Section title={t('Public keys')} description={t('These Ed25519 keys check the signatures of checkpoints.')}>
        <Loaded from={keys}>
          {(data) =>
            data.keys.map(({ publicKey, current }) => (
              <div key={publicKey} className="row">
                <code className="plain-text">{publicKey}</code>
                <Badge tone={current ? 'good' : 'plain'}>{current ? t('In use') : t('Retired')}</Badge>
                <CopyButton text={publicKey} />
              </div>
            ))
          }
        </Loaded>
      </Section>
    </div>
  );
}
