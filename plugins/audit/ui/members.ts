import { memberLabel, useMembers } from 'ffai-agent/sdk/ui';
import { t } from './text.ts';

interface Members {
  options: { value: string; label: string }[];
  nameOf(actor: string): string;
}

/** A role that may not list members sees their ids. */
export function useActors(): Members {
  const members = useMembers() ?? [];
  const names = new Map([
    ['system', t('System')],
    ['operator', t('Operator')],
    ...members.map(({ id, name, email }) => [`member:${id}`, name || email] as const),
  ]);
  return {
    options: members.map((member) => ({ value: member.id, label: memberLabel(member) })),
    nameOf: (actor) => names.get(actor) ?? t('Member {{id}}', { id: actor.slice('member:'.length).slice(0, 8) }),
  };
}
