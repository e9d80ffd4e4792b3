import { useAll, useMe } from 'ffai-agent/sdk/ui';

/** Nothing for an admin who may not list them. */
export function useMembers(): { id: string; name: string }[] | undefined {
  const { base, can } = useMe();
  return useAll<{ id: string; name: string }>(can('members.read') || can('members.manage') ? `${base}/members` : undefined).data;
}
