import { App, Form, Input } from 'antd';
import { FormDialog, useClient } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { usersOf, type Secret } from './data.ts';
import { t } from './text.ts';

interface Values {
  name: string;
  value?: string;
  variable?: string;
}

export function SecretDialog({
  base,
  name,
  isOperator,
  close,
}: {
  base: string;
  name?: string;
  isOperator?: boolean;
  close(): void;
}): ReactNode {
  const [client, { modal }] = [useClient(), App.useApp()];

  async function save({ name: chosen = name!, ...source }: Partial<Values>): Promise<void> {
    const path = `${base}/secrets/${chosen}`;
    const preview = await client.request<Secret & { replaces: boolean }>('PUT', `${path}?dryRun=true`, source);
    const question = {
      title: t('Replace {{name}}?', { name: chosen }),
      content: usersOf(preview)
        ? t('The old value is lost. These use the new one at once: {{places}}', { places: usersOf(preview) })
        : t('The old value is lost.'),
      okText: t('Replace'),
      cancelText: t('Cancel'),
    };
    if (preview.replaces && !(await modal.confirm(question))) throw new Error(t('The secret was left as it is.'));
    await client.request('PUT', path, source);
  }

  return (
    <FormDialog<Values> title={name ? t('Replace {{name}}', { name }) : t('Add a secret')} save={save} close={close}>
      {!name && (
        <Form.Item
          name="name"
          label={t('Name')}
          rules={[
            { required: true },
            { pattern: /^(?!\.+$)[\w.-]+$/, message: t('Use letters, digits, dots, hyphens and underscores.') },
          ]}
        >
          <Input maxLength={128} autoComplete="off" />
        </Form.Item>
      )}
      {isOperator ? (
        <Form.Item name="variable" label={t('Variable')} rules={[{ required: true }]}>
          <Input placeholder="FFAI_SECRET_" autoComplete="off" />
        </Form.Item>
      ) : (
        // A password field would drop the line breaks of a certificate or a private key.
        <Form.Item name="value" label={t('Value')} extra={t('It is never shown again.')} rules={[{ required: true, min: 8 }]}>
          <Input.TextArea className="mono" autoSize={{ maxRows: 8 }} autoComplete="off" spellCheck={false} />
        </Form.Item>
      )}
    </FormDialog>
  );
}
