import { Select, type SelectProps } from 'antd';
import { useState, type ReactNode } from 'react';
import { useAll, useApi, useMe } from './api.ts';
import { t } from './words.ts';

export interface ListedMember {
  id: string;
  name: string;
  email: string;
  kind?: string;
  status?: string;
}

/** Where the members are listed. Nothing for someone who may not list them. */
export function useMembersPath(): string | undefined {
  const { base, can } = useMe();
  return can('members.read') || can('members.manage') ? `${base}/members` : undefined;
}

export const useMembers = (): ListedMember[] | undefined => useAll<ListedMember>(useMembersPath()).data;

export const memberLabel = ({ name, email, kind }: ListedMember): string =>
  kind === 'service' || name === email ? name : `${name} (${email})`;

/** The server does the searching. Whoever may not list members can choose only themselves. */
export function MemberSelect(select: SelectProps<string>): ReactNode {
  const [{ member: me }, path, [typed, setTyped]] = [useMe(), useMembersPath(), useState('')];
  const search = encodeURIComponent(typed.slice(0, 254));
  const found = useApi<{ items: ListedMember[] }>(path && `${path}?sort=name&limit=20&search=${search}`, {
    keepPreviousData: true,
  }).data;
  const chosen = useAll<ListedMember>(path && select.value ? `${path}?ids=${encodeURIComponent(select.value)}` : undefined).data;
  const listed: ListedMember[] = found?.items ?? [me];
  return (
    <Select<string>
      placeholder={t('Search by name or address')}
      {...select}
      showSearch={{ filterOption: false, onSearch: setTyped }}
      labelRender={({ value }) => [...listed, ...(chosen ?? [])].find(({ id }) => id === value)?.name ?? '…'}
      options={listed
        .filter(({ status }) => status !== 'suspended')
        .map((member) => ({ value: member.id, label: memberLabel(member) }))}
    />
  );
}
