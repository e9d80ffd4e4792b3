import { Form, Input, Select } from 'antd';
import type { ReactNode } from 'react';
import { api, useAll, useMe } from './api.ts';
import { FormDialog } from './forms.tsx';
import { t } from './words.ts';

const DAY_MS = 86_400_000;

export interface KeyItem {
  id: string;
  name: string | null;
  scopes: string[] | null;
  createdAt: string;
  expiresAt: string | null;
  lastUsedAt: string | null;
}

interface Props {
  /** Whom the key acts as. */
  owner: { id: string; permissions: readonly string[] };
  onMade(key: string): void;
  close(): void;
}

export function NewKeyDialog({ owner: { id, permissions }, onMade, close }: Props): ReactNode {
  const { base, can } = useMe();
  const described = useAll<{ name: string; description?: string }>(can('roles.manage') ? `${base}/permissions` : undefined).data;
  const held =
    described?.filter(({ name }) => permissions.includes('*') || permissions.includes(name)) ??
    permissions.filter((code) => code !== '*').map((name) => ({ name }));
  const options = [{ name: 'chat', description: t("Its owner's sessions, with all their tools.") }, ...held];
  const lives = [
    ...[7, 30, 90, 365].map((days) => ({ value: days, label: t('In {{days}} days', { days }) })),
    { value: 0, label: t('It does not expire') },
  ];

  async function save({ name, scopes, days }: { name: string; scopes: string[]; days: number }): Promise<void> {
    const expiresAt = days ? new Date(Date.now() + days * DAY_MS).toISOString() : undefined;
    const body = { name: name.trim(), scopes: scopes.length > 0 ? scopes : undefined, expiresAt };
    onMade((await api.request<{ key: string }>('POST', `${base}/members/${id}/keys`, body)).key);
  }

  return (
    <FormDialog
      title={t('New key')}
      verb={t('Create')}
      done=""
      initial={{ scopes: ['chat'], days: 90 }}
      save={save}
      close={close}
    >
      <Form.Item name="name" label={t('Name')} rules={[{ required: true, whitespace: true }]}>
        <Input autoFocus maxLength={200} placeholder={t('What will use it')} />
      </Form.Item>
      <Form.Item name="scopes" label={t('Scopes')} extra={t('With none, the key can do all that its owner may do.')}>
        <Select
          mode="multiple"
          placeholder={t('All that its owner may do')}
          options={options.map(({ name, ...rest }) => ({ value: name, label: name, ...rest }))}
          optionRender={({ data }) => (
            <>
              {data.label}
              {'description' in data && <div className="muted small plain-text">{data.description}</div>}
            </>
          )}
        />
      </Form.Item>
      <Form.Item name="days" label={t('Expires')}>
        <Select options={lives} />
      </Form.Item>
    </FormDialog>
  );
}
