import { Button } from 'antd';
import { DataTable, Empty, Section, api, formatNumber, formatUsd, useAll, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { LIMITS } from './Amount.tsx';
import { MemberDialog, type MemberQuota } from './MemberDialog.tsx';
import { buttonsColumn } from './RowButtons.tsx';
import { t } from './text.ts';

const shown = (limit: number | null | undefined, format: (value: number) => string): ReactNode =>
  limit === undefined ? <span className="muted">{t('As for each member')}</span> : limit === null ? t('No limit') : format(limit);

export function MemberQuotas(): ReactNode {
  const { base } = useMe();
  const [quotas, [editing, setEditing]] = [useAll<MemberQuota>(`${base}/quota/members`), useState<{ quota?: MemberQuota }>()];
  return (
    <Section
      title={t('Exceptions')}
      description={t("A member's own limits replace those for each member. The organisation's still hold.")}
      actions={<Button onClick={() => setEditing({})}>{t('Add an exception')}</Button>}
    >
      <DataTable<MemberQuota>
        from={quotas}
        rowKey="member"
        empty={<Empty title={t('Every member has the same limits')} />}
        columns={[
          { title: t('Member'), dataIndex: 'name' },
          { title: LIMITS.usd, render: (_, { monthlyUsd }) => shown(monthlyUsd, formatUsd) },
          { title: LIMITS.tokens, responsive: ['md'], render: (_, { monthlyTokens }) => shown(monthlyTokens, formatNumber) },
          {
            title: LIMITS.turns,
            responsive: ['md'],
            render: (_, { concurrentTurns }) => shown(concurrentTurns ?? undefined, formatNumber),
          },
          buttonsColumn<MemberQuota>({
            nameOf: ({ name }) => name,
            edit: (quota) => setEditing({ quota }),
            remove: ({ member }) => api.request('PUT', `${base}/members/${member}/quota`, {}),
            consequence: t('The limits for each member then apply.'),
          }),
        ]}
      />
      {editing && <MemberDialog {...editing} taken={quotas.data ?? []} close={() => setEditing(undefined)} />}
    </Section>
  );
}
