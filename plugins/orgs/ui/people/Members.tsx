import { PlusOutlined, TeamOutlined } from '@ant-design/icons';
import { Button, Select, Tabs } from 'antd';
import { Empty, Page, SearchBox, useList, useMe, type PageProps } from 'ffai-agent/sdk/ui';
import { useEffect, useState, type ReactNode } from 'react';
import { BY_LABEL } from '../parts.tsx';
import { t } from '../text.ts';
import { departmentOptions, useDepartments, type Member } from './data.ts';
import { MemberDialog } from './MemberDialog.tsx';
import { MemberTable, STATUSES } from './MemberTable.tsx';

function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), 200);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

/** `rest` is "services", or a department's id. */
export function Members({ rest, go }: PageProps): ReactNode {
  const [{ base, can }, departments] = [useMe(), useDepartments().data];
  const [typed, setTyped] = useState('');
  const [status, setStatus] = useState<string>();
  const [isAdding, setAdding] = useState(false);
  const [kind, department] = rest === 'services' ? (['service', undefined] as const) : (['person', rest || undefined] as const);
  const filters = Object.entries({ search: useSettled(typed.trim()), status, department }).filter(([, value]) => value);
  const query = new URLSearchParams([['kind', kind], ['sort', 'name'], ...(filters as string[][])]);
  const members = useList<Member>(`${base}/members?${query.toString()}`);

  const list = (
    <div className="stack">
      <div className="row">
        <SearchBox label={t('Search by name or address')} value={typed} onChange={setTyped} />
        <Select
          className="orgs-filter"
          allowClear
          aria-label={t('Status')}
          placeholder={t('Any status')}
          options={Object.entries(STATUSES).map(([value, [label]]) => ({ value, label }))}
          value={status}
          onChange={setStatus}
        />
        {kind === 'person' && !!departments?.length && (
          <Select
            className="orgs-filter"
            allowClear
            showSearch={BY_LABEL}
            aria-label={t('Filter by department')}
            placeholder={t('Any department')}
            options={departmentOptions(departments)}
            value={department}
            onChange={(id?: string) => go(id ?? '')}
          />
        )}
      </div>
      <MemberTable
        from={members}
        empty={
          filters.length > 0 ? (
            <Empty title={t('Nothing matches')} />
          ) : (
            <Empty icon={<TeamOutlined />} title={t('No service accounts yet')}>
              {t('A service account lets a program use the API with keys and roles of its own. It cannot sign in.')}
            </Empty>
          )
        }
      />
    </div>
  );

  return (
    <Page
      title={t('Members')}
      description={t('The people and programs in this organisation, and what each may do.')}
      actions={
        can('members.manage') && (
          <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setAdding(true)}>
            {kind === 'person' ? t('Add a member') : t('Add a service account')}
          </Button>
        )
      }
    >
      <Tabs
        activeKey={kind}
        onChange={(key) => go(key === 'service' ? 'services' : '')}
        items={[
          { key: 'person', label: t('People'), children: kind === 'person' && list },
          { key: 'service', label: t('Service accounts'), children: kind === 'service' && list },
        ]}
      />
      {isAdding && <MemberDialog kind={kind} close={() => setAdding(false)} />}
    </Page>
  );
}
