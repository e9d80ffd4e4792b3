import { AutoComplete, Form } from 'antd';
import { FormDialog, useAll } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { PriceList } from '../entities.ts';
import { Amount } from './Amount.tsx';
import { t } from './text.ts';

export type Price = PriceList[string] & { model: string };

export const RATES = { input: t('Input'), output: t('Output'), cacheRead: t('Cache read'), cacheWrite: t('Cache write') };

interface Props {
  price?: Price;
  put(model: string, rates: PriceList[string]): Promise<unknown>;
  close(): void;
}

export function PriceDialog({ price, put, close }: Props): ReactNode {
  const options = useAll<{ name: string }>('/api/models').data?.map(({ name }) => ({ value: name }));
  const needed = { placeholder: '', rules: [{ required: true, message: t('Enter a price. It can be 0.') }] };
  return (
    <FormDialog<Price>
      title={t('Price for a million tokens')}
      initial={price}
      save={({ model, ...rates }) => put(model, rates)}
      close={close}
    >
      <Form.Item
        name="model"
        label={t('Model')}
        rules={[{ required: true, pattern: /^[a-z][\w-]*\/[!-~]+$/, message: t('Name it as profile/model.') }]}
      >
        <AutoComplete disabled={!!price} showSearch={{ filterOption: true }} options={options} />
      </Form.Item>
      <div className="columns">
        <Amount name="input" unit="usd" label={RATES.input} {...needed} />
        <Amount name="output" unit="usd" label={RATES.output} {...needed} />
        <Amount name="cacheRead" unit="usd" label={RATES.cacheRead} placeholder={t('As input')} />
        <Amount name="cacheWrite" unit="usd" label={RATES.cacheWrite} placeholder={t('As input')} />
      </div>
    </FormDialog>
  );
}
