import { Form, Select } from 'antd';
import { FormDialog, roleName, useAll, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from '../text.ts';
import type { Tool } from './server.ts';

interface Props {
  tools: Tool[];
  save(roles: string[]): Promise<unknown>;
  close(): void;
}

/** An admin who may not list roles types their names. */
export function RolesDialog({ tools, save, close }: Props): ReactNode {
  const { base, can } = useMe();
  const roles = useAll<{ name: string }>(
    ['roles.manage', 'members.manage', 'members.read'].some(can) ? `${base}/roles` : undefined,
  ).data;
  return (
    <FormDialog<{ roles: string[] }>
      title={
        tools.length === 1
          ? t('Who gets {{name}}', { name: tools[0]!.described.name })
          : t('Who gets these {{number}} tools', { number: tools.length })
      }
      initial={{ roles: [...new Set(tools.flatMap((tool) => tool.roles))] }}
      save={(values) => save(values.roles)}
      close={close}
    >
      <Form.Item name="roles" label={t('Roles')} extra={t('With no role chosen, every member does.')}>
        <Select
          mode={roles ? 'multiple' : 'tags'}
          placeholder={t('Everyone')}
          options={roles?.map(({ name }) => ({ value: name, label: roleName(name) }))}
        />
      </Form.Item>
    </FormDialog>
  );
}
