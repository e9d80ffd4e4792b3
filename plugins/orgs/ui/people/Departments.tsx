import { ApartmentOutlined, PlusOutlined } from '@ant-design/icons';
import { Button, Form, Select } from 'antd';
import { ACTIONS, DataTable, Empty, FormDialog, Page, api, useAction, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { BY_LABEL, NameField, RowMenu } from '../parts.tsx';
import { t } from '../text.ts';
import { departmentOptions, useDepartments, type Department } from './data.ts';

/** A larger tree starts folded. */
const MOST_UNFOLDED = 200;

export function Departments(): ReactNode {
  const [{ base, can }, act, departments] = [useMe(), useAction(), useDepartments()];
  const [editing, setEditing] = useState<Partial<Department>>();
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const [all, mayChange, path] = [departments.data ?? [], can('members.manage'), `${base}/departments`];

  const save = ({ name, parent = null }: Department): Promise<unknown> =>
    editing!.id ? api.request('PATCH', `${path}/${editing!.id}`, { name, parent }) : api.request('POST', path, { name, parent });
  const remove = ({ id, name }: Department): unknown =>
    act(() => api.request('DELETE', `${path}/${id}`), {
      confirm: t('Delete {{name}}?', { name }),
      consequence: t('Only a department with no members can be deleted.'),
      verb: t('Delete'),
      danger: true,
    });

  return (
    <Page
      title={t('Departments')}
      description={t("A role's data scope can follow this tree, so that a manager sees the records of those below them.")}
      actions={
        mayChange && (
          <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setEditing({})}>
            {t('Add a department')}
          </Button>
        )
      }
    >
      <DataTable<Department>
        from={{ ...departments, data: departments.data?.filter(({ parent }) => !parent) }}
        rowKey="id"
        expandable={{
          indentSize: 22,
          expandedRowKeys: all.map(({ id }) => id).filter((id) => toggled[id] ?? all.length <= MOST_UNFOLDED),
          onExpand: (isOpen, { id }) => setToggled({ ...toggled, [id]: isOpen }),
        }}
        empty={
          <Empty icon={<ApartmentOutlined />} title={t('No departments yet')}>
            {t('Add them here, or import members from a file with a department column.')}
          </Empty>
        }
        columns={[
          { title: t('Department'), dataIndex: 'name' },
          {
            ...ACTIONS,
            render: (_, one) => (
              <RowMenu
                name={one.name}
                items={[
                  { key: 'members', label: t('See its members'), onClick: () => (location.hash = `/admin/members/${one.id}`) },
                  mayChange && { key: 'add', label: t('Add one below it'), onClick: () => setEditing({ parent: one.id }) },
                  mayChange && { key: 'edit', label: t('Rename or move'), onClick: () => setEditing(one) },
                  mayChange && !one.children && { key: 'delete', label: t('Delete'), danger: true, onClick: () => remove(one) },
                ]}
              />
            ),
          },
        ]}
      />
      {editing && (
        <FormDialog<Department>
          title={editing.id ? t('Rename or move') : t('Add a department')}
          initial={{ name: editing.name, parent: editing.parent }}
          save={save}
          close={() => setEditing(undefined)}
        >
          <NameField />
          <Form.Item name="parent" label={t('Part of')}>
            <Select
              allowClear
              showSearch={BY_LABEL}
              placeholder={t('The whole organisation')}
              options={departmentOptions(all.filter(({ line }) => !line.includes(editing.id!)))}
            />
          </Form.Item>
        </FormDialog>
      )}
    </Page>
  );
}
