import {
  Badge,
  DataTable,
  Empty,
  formatDuration,
  formatTime,
  formatUsd,
  useList,
  useMe,
  useMembers,
  type Tone,
} from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Decision } from '../entities.ts';
import { t } from './text.ts';
import { PURPOSES, reasonIn } from './words.ts';

const OUTCOMES: Record<string, [Tone, string]> = {
  end: ['good', t('Answered')],
  max_tokens: ['warn', t('Cut off')],
  refusal: ['warn', t('Declined')],
  cancelled: ['plain', t('Stopped')],
  model_auth: ['bad', t('Key refused')],
  model_overloaded: ['bad', t('Overloaded')],
  model_rate_limited: ['bad', t('Rate limited')],
  model_unreachable: ['bad', t('Unreachable')],
};

export function Decisions(): ReactNode {
  const list = useList<Decision>(`${useMe().base}/routing/decisions`);
  const names = new Map(useMembers()?.map(({ id, name }) => [id, name]));
  const purposeIn = (purpose: string): string =>
    purpose.startsWith('embedding:') ? t('Embedding') : (PURPOSES[purpose.replace('plugin:', '')] ?? purpose);
  return (
    <DataTable<Decision & { key: number }>
      from={{ ...list, data: list.data?.map((decision, key) => ({ ...decision, key })) }}
      empty={<Empty title={t('No model calls yet')}>{t('Each call is listed here with its reason, cost and outcome.')}</Empty>}
      columns={[
        {
          title: t('Time'),
          responsive: ['md'],
          render: (_, { at, member, purpose }) => (
            <>
              {formatTime(at)}
              <div className="muted small">{[names.get(member), purposeIn(purpose)].filter(Boolean).join(' · ')}</div>
            </>
          ),
        },
        {
          title: t('Model and reason'),
          render: (_, { model, reason }) => (
            <div className="plain-text">
              {model}
              <div className="muted small">{reasonIn(reason)}</div>
            </div>
          ),
        },
        { title: t('Cost'), align: 'right', render: (_, { costUsd }) => formatUsd(costUsd) },
        {
          title: t('First output'),
          align: 'right',
          responsive: ['lg'],
          render: (_, { firstMs }) => firstMs !== undefined && formatDuration(firstMs),
        },
        { title: t('Duration'), align: 'right', responsive: ['md'], render: (_, { ms }) => formatDuration(ms) },
        {
          title: t('Outcome'),
          render(_, { outcome }) {
            const [tone, word] = OUTCOMES[outcome] ?? ['bad', outcome];
            return <Badge tone={tone}>{word}</Badge>;
          },
        },
      ]}
    />
  );
}
