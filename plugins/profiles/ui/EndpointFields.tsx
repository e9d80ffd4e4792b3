// The provider first, and then only what that provider needs.
import { Checkbox, Form, Input, Select } from 'antd';
import type { SignIns } from 'ffai-agent/sdk/client';
import { useApi } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Definition, Provider } from './profiles.ts';
import { t } from './text.ts';

export interface EndpointValues {
  id: string;
  isElsewhere?: boolean;
  baseUrl?: string;
  apiKey?: string;
  trusted?: boolean;
}

export const useIsOperator = (): boolean => useApi<SignIns>('/api/sign-in').data?.operator === true;

export function definitionIn({ id, baseUrl, apiKey, trusted }: EndpointValues, providers: readonly Provider[]): Definition {
  const { provider, preset } = providers.find((candidate) => candidate.id === id)!;
  return { provider, preset, baseUrl: baseUrl?.trim() || undefined, apiKey: apiKey?.trim() || undefined, trusted };
}

interface Props {
  providers: readonly Provider[];
  hasKey?: boolean;
  onPick?(provider: Provider): void;
}

export function EndpointFields({ providers, hasKey, onPick }: Props): ReactNode {
  const [form, isOperator] = [Form.useFormInstance<EndpointValues>(), useIsOperator()];
  const [id, isElsewhere] = [Form.useWatch('id', form), Form.useWatch('isElsewhere', form)];
  const chosen = providers.find((provider) => provider.id === id);
  const isHosted = chosen?.baseUrl?.startsWith('https:');

  // A key that was typed for one vendor must not go to another.
  function pick(picked: string): void {
    form.setFieldsValue({ isElsewhere: false, baseUrl: undefined, apiKey: undefined, trusted: undefined });
    onPick?.(providers.find((provider) => provider.id === picked)!);
  }

  return (
    <>
      <Form.Item name="id" label={t('Provider')} rules={[{ required: true, message: t('Choose a provider.') }]}>
        <Select
          showSearch={{ optionFilterProp: 'label' }}
          placeholder={t('Where does the model run?')}
          options={providers.map((provider) => ({ value: provider.id, label: provider.title ?? provider.id }))}
          onChange={pick}
        />
      </Form.Item>
      {isHosted && (
        <Form.Item name="isElsewhere" valuePropName="checked">
          <Checkbox>{t("Use another address than the vendor's own")}</Checkbox>
        </Form.Item>
      )}
      {chosen && (!isHosted || isElsewhere) && (
        <>
          <Form.Item
            name="baseUrl"
            label={t('Address')}
            rules={[
              { required: !chosen.baseUrl, message: t('Enter the address.') },
              { pattern: /^\s*https?:\/\//i, message: t('An address starts with https:// or http://.') },
            ]}
          >
            <Input inputMode="url" autoComplete="off" placeholder={chosen.baseUrl ?? 'https://host/v1'} />
          </Form.Item>
          {isOperator && (
            <Form.Item name="trusted" valuePropName="checked">
              <Checkbox>{t('This address is on my own computer or network. Let the server connect to it.')}</Checkbox>
            </Form.Item>
          )}
        </>
      )}
      {chosen && (
        <Form.Item
          name="apiKey"
          label={chosen.needsKey ? t('API key') : t('API key, if it needs one')}
          extra={hasKey ? t('Leave it empty to keep the stored key.') : t('It is kept in the vault, and never shown again.')}
          rules={[{ required: chosen.needsKey && !hasKey, message: t('Enter the key.') }]}
        >
          <Input.Password autoComplete="new-password" />
        </Form.Item>
      )}
    </>
  );
}
