import { useAll, useMe } from 'ffai-agent/sdk/ui';

export interface Audience {
  permission?: string | null;
  roles?: string[];
  departments?: string[];
}

interface Department {
  id: string;
  name: string;
  parent: string | null;
}

/** Each department's name under those above it, by id. Nothing for a member who may not list them. */
export function useDepartments(): Map<string, string> | undefined {
  const { base, can } = useMe();
  const { data } = useAll<Department>(['members.read', 'members.manage'].some(can) ? `${base}/departments` : undefined);
  const byId = new Map(data?.map((department) => [department.id, department]));
  const pathOf = ({ name, parent }: Department): string => (byId.has(parent!) ? `${pathOf(byId.get(parent!)!)} / ${name}` : name);
  return data && new Map(data.map((department) => [department.id, pathOf(department)]));
}
