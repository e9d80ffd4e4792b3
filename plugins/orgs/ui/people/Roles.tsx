import { PlusOutlined } from '@ant-design/icons';
import { Button } from 'antd';
import { ACTIONS, Badge, DataTable, Page, api, roleName, useAction, useAll, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { RowMenu } from '../parts.tsx';
import { t } from '../text.ts';
import { SCOPES, useHasRights, type Role } from './data.ts';
import { RoleDialog } from './RoleDialog.tsx';

const BLANK: Role = { name: '', permissions: [], dataScope: 'own', groups: [], builtIn: false };

export function Roles(): ReactNode {
  const [{ base, can }, act, hasRights] = [useMe(), useAction(), useHasRights()];
  const roles = useAll<Role>(`${base}/roles`);
  const [editing, setEditing] = useState<Role>();

  function menuOf(role: Role): ReactNode {
    const remove = (): unknown =>
      act(() => api.request('DELETE', `${base}/roles/${role.name}`), {
        confirm: t('Delete {{name}}?', { name: role.name }),
        consequence: t('Only a role that nobody holds can be deleted.'),
        verb: t('Delete'),
        danger: true,
      });
    const copy = (): void => setEditing({ ...role, name: '', groups: [] });
    return (
      <RowMenu
        name={roleName(role.name)}
        items={[
          { key: 'edit', label: t('Edit'), onClick: () => setEditing(role) },
          role.name !== 'admin' && { key: 'copy', label: t('Make a copy'), onClick: copy },
          !role.builtIn && { key: 'delete', label: t('Delete'), danger: true, onClick: remove },
        ]}
      />
    );
  }

  return (
    <Page
      title={t('Roles')}
      description={t("A member's roles add up: every permission of each, and the widest data scope.")}
      actions={
        can('roles.manage') && (
          <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setEditing(BLANK)}>
            {t('Add a role')}
          </Button>
        )
      }
    >
      <DataTable<Role>
        from={roles}
        rowKey="name"
        empty={null}
        columns={[
          {
            title: t('Role'),
            render: (_, { name, builtIn, groups }) => (
              <>
                <div className="row">
                  <strong>{roleName(name)}</strong>
                  {builtIn && <Badge>{t('Built in')}</Badge>}
                </div>
                {groups.length > 0 && <div className="muted small">{t('Groups: {{groups}}', { groups: groups.join(', ') })}</div>}
              </>
            ),
          },
          {
            title: t('Permissions'),
            responsive: ['md'],
            width: '45%',
            render: (_, { permissions }) =>
              permissions.includes('*') ? t('All') : permissions.length > 0 ? <code>{permissions.join(', ')}</code> : t('None'),
          },
          { title: t('Data scope'), render: (_, { dataScope }) => SCOPES[dataScope] },
          { ...ACTIONS, render: (_, role) => can('roles.manage') && hasRights(role) && menuOf(role) },
        ]}
      />
      {editing && (
        <RoleDialog role={editing} taken={roles.data?.map(({ name }) => name) ?? []} close={() => setEditing(undefined)} />
      )}
    </Page>
  );
}
