import type { Me } from 'ffai-agent/sdk/client';
import { locale, roleName, useAll, useMe, type Loading } from 'ffai-agent/sdk/ui';
import { useMemo } from 'react';
import { t } from '../text.ts';

export type Scope = Me['member']['dataScope'];

export interface Member {
  id: string;
  kind: 'person' | 'service';
  status: 'invited' | 'active' | 'suspended';
  name: string;
  email: string;
  roles: string[];
  effectiveRoles: string[];
  permissions: string[];
  dataScope: Scope;
  department: string | null;
  externalId: string | null;
  language: string;
  timeZone: string;
}

export interface Role {
  name: string;
  permissions: string[];
  dataScope: Scope;
  groups: string[];
  builtIn: boolean;
}

export interface Permission {
  name: string;
  plugin: string;
  description: string;
  tool?: string;
}

export interface Department {
  id: string;
  name: string;
  parent: string | null;
  /** The names from the top down to it. */
  path: string;
  /** The ids on that path. */
  line: string[];
  children?: Department[];
}

/** From the narrowest to the widest. */
export const SCOPES: Record<Scope, string> = {
  own: t('Their own'),
  department: t('Their department'),
  department_and_below: t('Their department and those below it'),
  organisation: t('The whole organisation'),
};

/** Whether the member who is signed in has all of these rights themselves. */
export function useHasRights(): (rights: Pick<Role, 'permissions' | 'dataScope'>) => boolean {
  const [{ can, member }, order] = [useMe(), Object.keys(SCOPES)];
  return ({ permissions, dataScope }) => permissions.every(can) && order.indexOf(dataScope) <= order.indexOf(member.dataScope);
}

export function useRoleOptions(): { value: string; label: string }[] {
  const { base, can } = useMe();
  const { data = [] } = useAll<Role>(['roles.manage', 'members.manage', 'members.read'].some(can) ? `${base}/roles` : undefined);
  return data.map(({ name }) => ({ value: name, label: roleName(name) }));
}

/** Each comes before those below it. */
function arranged(all: Department[]): Department[] {
  const [below, { compare }] = [new Map<string | null, Department[]>(), new Intl.Collator(locale)];
  for (const one of all.toSorted((a, b) => compare(a.name, b.name)))
    if (!below.get(one.parent)?.push({ ...one })) below.set(one.parent, [{ ...one }]);
  const under = (above?: Department): Department[] =>
    (below.get(above?.id ?? null) ?? []).flatMap((one) => {
      const path = above ? `${above.path} › ${one.name}` : one.name;
      Object.assign(one, { path, line: [...(above?.line ?? []), one.id], children: below.get(one.id) });
      return [one, ...under(one)];
    });
  return under();
}

export function useDepartments(): Loading<Department[]> {
  const { data, ...rest } = useAll<Department>(`${useMe().base}/departments`);
  return { ...rest, data: useMemo(() => data && arranged(data), [data]) };
}

export const departmentOptions = (all: Department[] = []): { value: string; label: string }[] =>
  all.map(({ id, path }) => ({ value: id, label: path }));
