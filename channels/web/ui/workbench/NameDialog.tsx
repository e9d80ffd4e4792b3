import { Form, Input } from 'antd';
import { FormDialog } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from '../text.ts';

export type Naming = [title: string, name: string, save: (name: string) => Promise<unknown>];

export default function NameDialog({ naming: [title, name, save], close }: { naming: Naming; close(): void }): ReactNode {
  return (
    <FormDialog<{ name: string }>
      title={title}
      initial={{ name }}
      done=""
      width={420}
      save={(values) => save(values.name.trim())}
      close={close}
    >
      <Form.Item name="name" label={t('Name')} rules={[{ required: true, whitespace: true }]}>
        <Input autoFocus maxLength={100} />
      </Form.Item>
    </FormDialog>
  );
}
