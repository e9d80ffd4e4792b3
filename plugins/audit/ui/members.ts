import { useAll, useMe } from 'ffai-agent/sdk/ui';
import { t } from './text.ts';

interface Members {
  options: { value: string; label: string }[];
  nameOf(actor: string): string;
}

/** A role that may not list members sees their ids. */
export function useMembers(): Members {
  const { base, can } = useMe();
  const path = can('members.read') || can('members.manage') ? `${base}/members` : undefined;
  const members = useAll<{ id: string; name: string; email: string }>(path).data ?? [];
  const names = new Map([
    ['system', t('System')],
    ['operator', t('Operator')],
    ...members.map(({ id, name, email }) => [`member:${id}`, name || email] as const),
  ]);
  return {
    options: members.map(({ id, name, email }) => ({ value: id, label: name && name !== email ? `${name} (${email})` : email })),
    nameOf: (actor) => names.get(actor) ?? t('Member {{id}}', { id: actor.slice('member:'.length).slice(0, 8) }),
  };
}
