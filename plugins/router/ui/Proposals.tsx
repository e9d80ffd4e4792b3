import { BulbOutlined } from '@ant-design/icons';
import { App } from 'antd';
import { ActionButton, Badge, DataTable, Empty, Loaded, Section, api, useMe, type Loading } from 'ffai-agent/sdk/ui';
import { formatDuration, formatNumber, formatTime, formatUsd, language } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Proposal, Settings, Tally } from '../entities.ts';
import { t } from './text.ts';
import { SETTINGS } from './words.ts';

function inWords(settings: Settings, key: keyof Settings): string {
  if (key === 'lightTurns') return settings[key] === false ? t('No') : t('Yes');
  if (key === 'rules') return (settings[key] ?? []).map(({ name, models }) => `${name} (${models.join(', ')})`).join('; ');
  return [settings[key] ?? []].flat().join(', ') || t('None');
}

function Card({ proposal: { id, state, summary, before, after, evidence, createdAt } }: { proposal: Proposal }): ReactNode {
  const { base } = useMe();
  const decide = (decision: string) => () => api.request('POST', `${base}/routing/proposals/${id}`, { decision });
  return (
    <Section
      title={t('Proposed on {{time}}', { time: formatTime(createdAt) })}
      // The server words it in English. The change and the table below say the same.
      description={language === 'en' && summary}
      actions={
        state === 'open' ? (
          <>
            <ActionButton run={decide('reject')} done={t('It will not be proposed again for 30 days.')}>
              {t('Reject')}
            </ActionButton>
            <ActionButton type="primary" run={decide('accept')} done={t('Saved')}>
              {t('Accept')}
            </ActionButton>
          </>
        ) : (
          <Badge tone={state === 'accepted' ? 'good' : 'plain'}>{state === 'accepted' ? t('Accepted') : t('Rejected')}</Badge>
        )
      }
    >
      <div className="plain-text">
        {(Object.keys(after) as (keyof Settings)[]).map((key) => (
          <div key={key}>
            {SETTINGS[key]}: <del className="muted">{inWords(before, key)}</del> → <strong>{inWords(after, key)}</strong>
          </div>
        ))}
      </div>
      <DataTable<Tally>
        from={{ data: evidence, reload: async () => undefined }}
        rowKey="model"
        empty={null}
        columns={[
          { title: t('Model'), dataIndex: 'model' },
          { title: t('Calls'), align: 'right', render: (_, { calls }) => formatNumber(calls) },
          { title: t('Failed'), align: 'right', render: (_, { calls, failures }) => `${Math.round((100 * failures) / calls)}%` },
          { title: t('Rated up / down'), align: 'right', responsive: ['md'], render: (_, { up, down }) => `${up} / ${down}` },
          {
            title: t('First output'),
            align: 'right',
            responsive: ['md'],
            render: (_, { firstMs }) => firstMs !== undefined && formatDuration(firstMs),
          },
          { title: t('Cost'), align: 'right', render: (_, { costUsd }) => formatUsd(costUsd) },
        ]}
      />
    </Section>
  );
}

const openFirst = (a: Proposal, b: Proposal): number =>
  Number(b.state === 'open') - Number(a.state === 'open') || String(b.createdAt).localeCompare(String(a.createdAt));

export function Proposals({ from }: { from: Loading<Proposal[]> }): ReactNode {
  const [{ base }, { message }] = [useMe(), App.useApp()];

  async function review(): Promise<void> {
    const { proposed } = await api.request<{ proposed: Proposal[] }>('POST', `${base}/routing/proposals`);
    if (proposed.length === 0) void message.info(t('Nothing new to propose'));
  }

  return (
    <div className="stack">
      <div className="row">
        <span className="muted grow">{t("The last week's calls are reviewed daily. Nothing changes until you accept.")}</span>
        <ActionButton run={review}>{t('Review now')}</ActionButton>
      </div>
      <Loaded from={from}>
        {(proposals) =>
          proposals.length > 0 ? (
            proposals.toSorted(openFirst).map((proposal) => <Card key={proposal.id} proposal={proposal} />)
          ) : (
            <Empty icon={<BulbOutlined />} title={t('No proposals')}>
              {t('One appears when a model fails often, is rated down, or a cheaper one does as well.')}
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}
