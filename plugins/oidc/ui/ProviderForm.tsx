import { Form, Input, Select, Switch } from 'antd';
import { SaveForm } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

export interface Config {
  issuer: string;
  clientId: string;
  clientSecret?: string;
  provision: boolean;
  domains?: string[];
}

const REQUIRED = [{ required: true, whitespace: true }];

export function ProviderForm({ config, save }: { config: Config; save(config: Config): Promise<unknown> }): ReactNode {
  const [form] = Form.useForm<Config>();
  const provisions = Form.useWatch('provision', form) ?? config.provision;

  async function submit(values: Config): Promise<void> {
    const { issuer, clientId, clientSecret, domains, ...rest } = { ...config, ...values };
    await save({
      ...rest,
      issuer: issuer.trim(),
      clientId: clientId.trim(),
      clientSecret: clientSecret || config.clientSecret,
      domains: domains?.length ? domains.map((domain) => domain.replace(/^@/, '')) : undefined,
    });
    form.setFieldValue('clientSecret', '');
  }

  return (
    <SaveForm form={form} initial={{ ...config, clientSecret: '' }} save={submit}>
      <Form.Item
        name="issuer"
        label={t('Issuer')}
        rules={REQUIRED}
        extra={
          <span className="plain-text">{t('An https address, such as https://login.microsoftonline.com/TENANT/v2.0.')}</span>
        }
      >
        <Input />
      </Form.Item>
      <div className="columns">
        <Form.Item name="clientId" label={t('Client ID')} rules={REQUIRED}>
          <Input autoComplete="off" />
        </Form.Item>
        <Form.Item name="clientSecret" label={t('Client secret')}>
          <Input.Password
            autoComplete="new-password"
            placeholder={config.clientSecret && t('Leave empty to keep the saved one')}
          />
        </Form.Item>
      </div>
      <div className="columns">
        <Form.Item name="scopes" label={t('Scopes')} rules={REQUIRED}>
          <Input />
        </Form.Item>
        <Form.Item name="groupsClaim" label={t('Groups claim')} rules={REQUIRED}>
          <Input />
        </Form.Item>
      </div>
      <Form.Item
        name="provision"
        label={t('Add people at their first sign-in')}
        extra={t('When this is off, only those who are members already get in.')}
      >
        <Switch />
      </Form.Item>
      {provisions && (
        <Form.Item
          name="domains"
          label={t('Allowed domains')}
          extra={t('With none, anyone whom the provider signs in becomes a member.')}
        >
          <Select mode="tags" open={false} suffixIcon={null} tokenSeparators={[',', ' ']} placeholder="example.com" />
        </Form.Item>
      )}
    </SaveForm>
  );
}
