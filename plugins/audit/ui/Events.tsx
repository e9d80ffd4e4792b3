import { DownloadOutlined, FileSearchOutlined } from '@ant-design/icons';
import { Button, type TableColumnsType } from 'antd';
import type { AuditItem } from 'ffai-agent/sdk/client';
import { DataTable, Empty, formatTime, useList, useMe } from 'ffai-agent/sdk/ui';
import { useEffect, useState, type ReactNode } from 'react';
import { EventDrawer } from './EventDrawer.tsx';
import { Filters, queryOf, type Wanted } from './Filters.tsx';
import { useActors } from './members.ts';
import { t } from './text.ts';
import { TYPES, Verdict } from './words.tsx';

const TYPING_MS = 250;

const subjectOf = ({ payload: { tool, model, plugin, name } }: AuditItem): string | undefined =>
  [tool, model, plugin, name].find((value) => typeof value === 'string');

export function Events(): ReactNode {
  const [{ base, member }, { nameOf }] = [useMe(), useActors()];
  const [[wanted, setWanted], [query, setQuery], [opened, open]] = [useState<Wanted>({}), useState(''), useState<AuditItem>()];
  useEffect(() => {
    const timer = setTimeout(setQuery, TYPING_MS, queryOf(wanted, member.timeZone));
    return () => clearTimeout(timer);
  }, [wanted]);
  const events = useList<AuditItem>(`${base}/audit${query && '?'}${query}`);

  const columns: TableColumnsType<AuditItem> = [
    {
      title: t('Event'),
      render: (_, event) => (
        <button className="audit-open" onClick={() => open(event)}>
          <span>{TYPES[event.type] ?? event.type}</span> <span className="mono muted">{subjectOf(event)}</span>
        </button>
      ),
    },
    { title: t('Verdict'), render: (_, { payload }) => <Verdict {...payload} /> },
    { title: t('Member'), responsive: ['md'], render: (_, { actor }) => nameOf(actor) },
    { title: t('Time'), render: (_, { at }) => <span className="muted">{Date.parse(at) > 0 && formatTime(at)}</span> },
  ];
  const exportAs = (format: string, label: string): ReactNode => (
    <Button
      icon={<DownloadOutlined aria-hidden />}
      href={`${base}/audit/export?format=${format}${query && '&'}${query}`}
      download
    >
      {label}
    </Button>
  );
  return (
    <div className="stack">
      <Filters wanted={wanted} seen={events.data?.map(({ type }) => type) ?? []} change={setWanted} />
      <div className="row">
        {exportAs('csv', t('Export as CSV'))}
        {exportAs('jsonl', t('Export as JSON Lines'))}
        {query && (
          <Button type="text" onClick={() => setWanted({})}>
            {t('Clear the filters')}
          </Button>
        )}
      </div>
      <DataTable
        from={events}
        rowKey={({ chain, seq, mac }) => `${chain} ${seq} ${mac}`}
        columns={columns}
        empty={
          <Empty icon={<FileSearchOutlined />} title={t('Nothing matches')}>
            {t('Try fewer filters. The name of a tool must be given whole.')}
          </Empty>
        }
      />
      {opened && <EventDrawer event={opened} close={() => open(undefined)} />}
    </div>
  );
}
