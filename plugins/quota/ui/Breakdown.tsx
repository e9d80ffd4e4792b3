import { Radio, type TableColumnType } from 'antd';
import { DataTable, Section, formatNumber, formatUsd, useAll } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { Csv, NOTHING, type Row } from './rows.tsx';
import { t } from './text.ts';

const GROUPS = { member: t('Member'), model: t('Model'), tool: t('Tool') };

export type Group = keyof typeof GROUPS;

const sum = (key: keyof Row, title: string, more?: TableColumnType<Row>): TableColumnType<Row> => ({
  key,
  title,
  align: 'right',
  showSorterTooltip: false,
  sortDirections: ['descend', 'ascend'],
  sorter: (a, b) => Number(a[key]) - Number(b[key]),
  render: (_, row) => (key === 'costUsd' ? formatUsd : formatNumber)(Number(row[key])),
  ...more,
});

const OF_TOOLS = [sum('calls', t('Calls'), { defaultSortOrder: 'descend' }), sum('failures', t('Failed'))];
const OF_MODELS = [
  sum('calls', t('Calls'), { responsive: ['sm'] }),
  sum('input', t('Input'), { responsive: ['md'] }),
  sum('output', t('Output'), { responsive: ['md'] }),
  sum('cacheRead', t('Cache read'), { responsive: ['lg'] }),
  sum('cacheWrite', t('Cache write'), { responsive: ['lg'] }),
  sum('costUsd', t('Cost'), { defaultSortOrder: 'descend' }),
];

export function Breakdown({ query, groups }: { query: string; groups: Group[] }): ReactNode {
  const [by, setBy] = useState(groups[0]!);
  const path = `${query}&by=${by}`;
  const usage = useAll<Row>(path);
  const nameOf = (row: Row): string => (by === 'member' ? (row.name ?? t('A former member')) : row[by]);
  return (
    <Section
      title={t('Breakdown')}
      actions={
        <>
          <Radio.Group
            optionType="button"
            buttonStyle="solid"
            value={by}
            options={groups.map((value) => ({ value, label: GROUPS[value] }))}
            onChange={({ target }) => setBy(target.value as Group)}
          />
          <Csv path={path} />
        </>
      }
    >
      <DataTable<Row>
        key={by}
        from={usage}
        rowKey={by}
        empty={NOTHING}
        textOf={usage.data && usage.data.length > 10 ? (row) => `${nameOf(row)} ${row.email ?? ''}` : undefined}
        columns={[
          {
            title: GROUPS[by],
            render: (_, row) => (
              <span className="plain-text">
                {nameOf(row)}
                {row.email && row.email !== row.name && <div className="muted small">{row.email}</div>}
              </span>
            ),
          },
          ...(by === 'tool' ? OF_TOOLS : OF_MODELS),
        ]}
      />
    </Section>
  );
}
