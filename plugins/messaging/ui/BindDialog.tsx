import { Form, Input, Select } from 'antd';
import { FormDialog, useClient } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Channel, Org } from './data.ts';
import { t, translated } from './text.ts';

type Values = { channel: string; tenant: string; org: string };

export function BindDialog({ channels, orgs, close }: { channels: Channel[]; orgs: Org[]; close(): void }): ReactNode {
  const [client, [form]] = [useClient(), Form.useForm<Values>()];
  const picked = Form.useWatch('channel', form);
  return (
    <FormDialog<Values>
      form={form}
      title={t('Bind a tenant')}
      verb={t('Bind')}
      done={t('Bound')}
      initial={{ channel: channels[0]?.id, org: orgs.length === 1 ? orgs[0]!.id : undefined }}
      save={(values) => client.request('POST', '/api/chat-tenants', values).catch(translated)}
      close={close}
    >
      <Form.Item name="channel" label={t('Channel')}>
        <Select options={channels.map(({ id, title }) => ({ value: id, label: title }))} />
      </Form.Item>
      <Form.Item
        name="tenant"
        label={channels.find(({ id }) => id === picked)?.tenant ?? t('Tenant')}
        extra={t('The agent tells it to anyone who writes from a tenant that is not bound.')}
        normalize={(text: string) => text.trim()}
        rules={[{ required: true, pattern: /^[\w.:@-]{1,200}$/, message: t('Enter the id, without spaces.') }]}
      >
        <Input autoFocus autoComplete="off" />
      </Form.Item>
      <Form.Item name="org" label={t('Organisation')} rules={[{ required: true, message: t('Pick an organisation.') }]}>
        <Select showSearch={{ optionFilterProp: 'label' }} options={orgs.map(({ id, name }) => ({ value: id, label: name }))} />
      </Form.Item>
    </FormDialog>
  );
}
