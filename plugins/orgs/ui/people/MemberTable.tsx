import { ACTIONS, Badge, DataTable, api, roleName, useAction, useMe, type Loading, type Tone } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { RowMenu } from '../parts.tsx';
import { t } from '../text.ts';
import { useDepartments, useHasRights, type Member } from './data.ts';
import { KeysDialog } from './KeysDialog.tsx';
import { MemberDialog } from './MemberDialog.tsx';

export const STATUSES: Record<Member['status'], [string, Tone]> = {
  active: [t('Active'), 'good'],
  invited: [t('Invited'), 'accent'],
  suspended: [t('Suspended'), 'bad'],
};

export function MemberTable({ from, empty }: { from: Loading<Member[]>; empty: ReactNode }): ReactNode {
  const [{ base, can, member: me }, act, hasRights] = [useMe(), useAction(), useHasRights()];
  const paths = new Map(useDepartments().data?.map(({ id, path }) => [id, path]));
  const [editing, setEditing] = useState<Member>();
  const [owner, setOwner] = useState<Member>();

  function menuOf(member: Member): ReactNode {
    const [{ id, name }, path, isSuspended] = [member, `${base}/members/${member.id}`, member.status === 'suspended'];
    const mayChange = can('members.manage') && (can('*') || !member.permissions.includes('*'));
    const mayEnd = mayChange && id !== me.id;
    const restore = (): unknown => act(() => api.request('PATCH', path, { status: 'active' }), { done: t('Saved') });
    const suspend = (): unknown =>
      act(() => api.request('PATCH', path, { status: 'suspended' }), {
        confirm: t('Suspend {{name}}?', { name }),
        consequence: t('Their keys, sign-ins and running turns end now. Lifting the suspension does not bring those back.'),
        verb: t('Suspend'),
        danger: true,
      });
    const remove = (): unknown =>
      act(() => api.request('DELETE', path), {
        confirm: t('Remove {{name}}?', { name }),
        consequence: t('They lose all access. Their sessions stay until they are erased or expire.'),
        verb: t('Remove'),
        danger: true,
      });
    return (
      <RowMenu
        name={name}
        items={[
          mayChange && { key: 'edit', label: t('Edit'), onClick: () => setEditing(member) },
          mayChange &&
            hasRights(member) &&
            !isSuspended && { key: 'keys', label: t('API keys'), onClick: () => setOwner(member) },
          can('rules.manage') &&
            !isSuspended && {
              key: 'tools',
              label: t('See their tools'),
              onClick: () => (location.hash = `/admin/rules/why/${id}`),
            },
          mayEnd && isSuspended && { key: 'restore', label: t('Lift the suspension'), onClick: restore },
          mayEnd && !isSuspended && { key: 'suspend', label: t('Suspend'), onClick: suspend },
          mayEnd && { key: 'remove', label: t('Remove'), danger: true, onClick: remove },
        ]}
      />
    );
  }

  return (
    <>
      <DataTable<Member>
        from={from}
        rowKey="id"
        empty={empty}
        columns={[
          {
            title: t('Member'),
            render: (_, { id, name, email, kind }) => (
              <div className="orgs-wrap">
                <strong>{name}</strong> {id === me.id && <Badge>{t('You')}</Badge>}
                {kind === 'person' && <div className="muted">{email}</div>}
              </div>
            ),
          },
          { title: t('Roles'), responsive: ['sm'], render: (_, { effectiveRoles }) => effectiveRoles.map(roleName).join(', ') },
          { title: t('Department'), responsive: ['md'], render: (_, { department }) => department && paths.get(department) },
          { title: t('Status'), render: (_, { status }) => <Badge tone={STATUSES[status][1]}>{STATUSES[status][0]}</Badge> },
          { ...ACTIONS, render: (_, member) => menuOf(member) },
        ]}
      />
      {editing && <MemberDialog kind={editing.kind} member={editing} close={() => setEditing(undefined)} />}
      {owner && <KeysDialog owner={owner} close={() => setOwner(undefined)} />}
    </>
  );
}
