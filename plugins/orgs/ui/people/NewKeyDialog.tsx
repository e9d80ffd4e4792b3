import { Form, InputNumber, Select } from 'antd';
import { FormDialog, api, useAll, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { NameField } from '../parts.tsx';
import { t } from '../text.ts';
import type { Member, Permission } from './data.ts';

interface Values {
  name: string;
  scopes?: string[];
  days?: number | null;
}

export function NewKeyDialog({ owner, made, close }: { owner: Member; made(key: string): void; close(): void }): ReactNode {
  const { base, can } = useMe();
  const isAdmin = owner.permissions.includes('*');
  const { data: all = [] } = useAll<Permission>(isAdmin && can('roles.manage') ? `${base}/permissions` : undefined);
  const codes = isAdmin ? all.filter(({ tool }) => !tool).map(({ name }) => name) : owner.permissions;

  async function save({ name, scopes, days }: Values): Promise<void> {
    const expiresAt = days ? new Date(Date.now() + days * 86_400_000) : undefined;
    const body = { name, scopes: scopes?.length ? scopes : undefined, expiresAt };
    made((await api.request<{ key: string }>('POST', `${base}/members/${owner.id}/keys`, body)).key);
  }

  return (
    <FormDialog<Values> title={t('Make a key')} verb={t('Create')} done="" initial={{ days: 90 }} save={save} close={close}>
      <NameField />
      <Form.Item name="scopes" label={t('Limit it to')} extra={t('"chat" covers its own sessions, with all their tools.')}>
        <Select
          mode="multiple"
          placeholder={t('All that its owner may do')}
          options={['chat', ...codes].map((value) => ({ value }))}
        />
      </Form.Item>
      <Form.Item name="days" label={t('Days until it expires')} extra={t('Leave it empty for a key that does not expire.')}>
        <InputNumber min={1} max={36_500} precision={0} />
      </Form.Item>
    </FormDialog>
  );
}
