import { Select } from 'antd';
import { useApi, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from './text.ts';

type Found = { items: { id: string; name: string; email: string; kind?: string; status?: string }[] };

/** The server does the searching. Whoever may not list members can choose only themselves. */
export function MemberSelect(props: { id?: string; value?: string; onChange?(id: string): void }): ReactNode {
  const { base, can, member: me } = useMe();
  const [typed, setTyped] = useState('');
  const path = ['members.read', 'members.manage'].some(can) ? `${base}/members` : undefined;
  const search = encodeURIComponent(typed.slice(0, 254));
  const found = useApi<Found>(path && `${path}?sort=name&limit=20&search=${search}`, { keepPreviousData: true }).data;
  const chosen = useApi<Found>(path && props.value && `${path}?ids=${encodeURIComponent(props.value)}`).data;
  const listed: Found['items'] = found?.items ?? [me];
  return (
    <Select
      {...props}
      showSearch={{ filterOption: false, onSearch: setTyped }}
      placeholder={t('Search by name or address')}
      labelRender={({ value }) => [...listed, ...(chosen?.items ?? [])].find(({ id }) => id === value)?.name ?? '…'}
      options={listed
        .filter(({ status }) => status !== 'suspended')
        .map(({ id, name, email, kind }) => ({ value: id, label: kind === 'service' ? name : `${name} (${email})` }))}
    />
  );
}
