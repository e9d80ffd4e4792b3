import { Form, Input } from 'antd';
import { FormDialog, api } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { NewRequest } from '../approvals.ts';
import { t } from './text.ts';

const save = ({ amount, currency, ...request }: NewRequest): Promise<unknown> =>
  api.request('POST', '/api/approvals', { ...request, ...(amount && { amount, currency }) });

export const RequestDialog = ({ close }: { close(): void }): ReactNode => (
  <FormDialog<NewRequest> title={t('New request')} verb={t('Save as a draft')} save={save} close={close}>
    <Form.Item name="title" label={t('Title')} rules={[{ required: true, whitespace: true }]}>
      <Input maxLength={200} />
    </Form.Item>
    <Form.Item name="details" label={t('Details')}>
      <Input.TextArea rows={3} maxLength={4000} />
    </Form.Item>
    <div className="columns">
      <Form.Item
        name="amount"
        label={t('Amount')}
        rules={[{ pattern: /^\d{1,12}(\.\d{1,3})?$/, message: t('Give a number, such as 120.50.') }]}
      >
        <Input inputMode="decimal" />
      </Form.Item>
      <Form.Item
        name="currency"
        label={t('Currency')}
        dependencies={['amount']}
        normalize={(code: string) => code.toUpperCase()}
        rules={[
          (form) => ({
            required: !!form.getFieldValue('amount'),
            pattern: /^[A-Z]{3}$/,
            message: t('Give three letters, such as USD.'),
          }),
        ]}
      >
        <Input maxLength={3} />
      </Form.Item>
    </div>
  </FormDialog>
);
