import { Form, Input } from 'antd';
import { FormDialog, api } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { pathOf, type Connection } from './connection.ts';
import { t } from './text.ts';

export const KeyDialog = ({ connection, close }: { connection: Connection; close(): void }): ReactNode => (
  <FormDialog<{ key: string }>
    title={t('Connect {{title}}', { title: connection.title })}
    verb={t('Connect')}
    done={t('Connected')}
    close={close}
    save={(values) => api.request('PUT', pathOf(connection), values)}
  >
    <Form.Item
      name="key"
      label={t('API key')}
      extra={t('It is stored encrypted, and sent only to {{hosts}}.', { hosts: connection.hosts.join(', ') })}
      validateTrigger="onSubmit"
      rules={[
        {
          required: true,
          pattern: /^\s*[!-~][ -~]{6,}[!-~]\s*$/,
          message: t('Paste the whole key: 8 or more ASCII characters.'),
        },
      ]}
    >
      <Input type="password" autoFocus autoComplete="new-password" />
    </Form.Item>
  </FormDialog>
);
