import { Form, Input, Select } from 'antd';
import { FormDialog, api, roleName, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { BY_LABEL, EmailField, LocaleFields, NameField } from '../parts.tsx';
import { t } from '../text.ts';
import { departmentOptions, useDepartments, useRoleOptions, type Member } from './data.ts';

export function MemberDialog({ kind, member, close }: { kind: Member['kind']; member?: Member; close(): void }): ReactNode {
  const [{ base, member: me }, roles, departments] = [useMe(), useRoleOptions(), useDepartments().data];
  const isPerson = kind === 'person';
  const byGroup = member?.effectiveRoles.filter((role) => !member.roles.includes(role)).map(roleName) ?? [];

  function save({ department, externalId, ...rest }: Member): Promise<unknown> {
    const body = { ...rest, department: department ?? null, ...(isPerson && { externalId: externalId || null }) };
    return member
      ? api.request('PATCH', `${base}/members/${member.id}`, body)
      : api.request('POST', `${base}/${isPerson ? 'members' : 'service-accounts'}`, body);
  }

  return (
    <FormDialog<Member>
      title={member ? t('Edit {{name}}', { name: member.name }) : isPerson ? t('Add a member') : t('Add a service account')}
      initial={member ?? { roles: ['member'], language: me.language, timeZone: me.timeZone }}
      verb={member ? t('Save') : t('Add')}
      save={save}
      close={close}
    >
      <NameField label={isPerson ? t('Full name') : t('Name')} />
      {isPerson && <EmailField extra={member ? undefined : t('No mail is sent. To send a sign-in link, invite them instead.')} />}
      <Form.Item
        name="roles"
        label={t('Roles')}
        extra={byGroup.length > 0 && t('Through their groups they also hold: {{roles}}', { roles: byGroup.join(', ') })}
      >
        <Select mode="multiple" showSearch={BY_LABEL} options={roles} />
      </Form.Item>
      <Form.Item name="department" label={t('Department')}>
        <Select allowClear showSearch={BY_LABEL} placeholder={t('None')} options={departmentOptions(departments)} />
      </Form.Item>
      {isPerson && (
        <>
          <LocaleFields />
          <Form.Item name="externalId" label={t('External id')} extra={t('Their id at your identity provider, if you know it.')}>
            <Input maxLength={256} autoComplete="off" />
          </Form.Item>
        </>
      )}
    </FormDialog>
  );
}
