// The least that single sign-on needs to be switched on. Its own page has the rest.
import { Form, Input } from 'antd';
import { Code, Failure, FormDialog, useApi, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

type Config = Partial<Record<'issuer' | 'clientId' | 'clientSecret', string>>;

const REQUIRED = [{ required: true, whitespace: true }];

export function FirstProvider({ save, close }: { save(config: Config): Promise<void>; close(): void }): ReactNode {
  const [address, plugin] = [useApi<{ url: string }>('/api/address'), useApi<{ config: Config }>(`${useMe().base}/plugins/oidc`)];
  const error = address.error ?? plugin.error;
  if (!address.data || !plugin.data) return error ? <Failure error={error} /> : null;
  const { config } = plugin.data;
  return (
    <FormDialog<Required<Config>>
      title={t('Set up single sign-on')}
      verb={t('Switch on')}
      width={620}
      initial={{ ...config, clientSecret: '' }}
      save={({ issuer, clientId, clientSecret }) =>
        save({ ...config, issuer: issuer.trim(), clientId: clientId.trim(), clientSecret: clientSecret || config.clientSecret })
      }
      close={close}
    >
      <p>{t('1. At your identity provider, register a web application with this redirect URI.')}</p>
      <Code title={t('Redirect URI')} text={`${address.data.url}/api/sign-in/oidc-callback`} />
      <p>{t('2. Enter what it gives you. From then on, members can no longer ask for a link by email.')}</p>
      <Form.Item name="issuer" label={t('Issuer')} rules={REQUIRED}>
        <Input placeholder="https://login.microsoftonline.com/TENANT/v2.0" />
      </Form.Item>
      <Form.Item name="clientId" label={t('Client ID')} rules={REQUIRED}>
        <Input autoComplete="off" />
      </Form.Item>
      <Form.Item name="clientSecret" label={t('Client secret')}>
        <Input.Password autoComplete="new-password" placeholder={config.clientSecret && t('Leave empty to keep the saved one')} />
      </Form.Item>
    </FormDialog>
  );
}
