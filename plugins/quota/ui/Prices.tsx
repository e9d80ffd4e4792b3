import { Button, type TableColumnType } from 'antd';
import { DataTable, Empty, Section, api, formatUsd, useApi, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import type { PriceList } from '../entities.ts';
import { PriceDialog, RATES, type Price } from './PriceDialog.tsx';
import { buttonsColumn } from './RowButtons.tsx';
import { t } from './text.ts';

const rate = (key: keyof typeof RATES): TableColumnType<Price> => ({
  title: RATES[key],
  align: 'right',
  responsive: key.startsWith('cache') ? ['md'] : undefined,
  render: (_, price) => formatUsd(price[key] ?? price.input),
});

export function Prices(): ReactNode {
  const path = `${useMe().base}/prices`;
  const [prices, [editing, setEditing]] = [useApi<PriceList>(path), useState<{ price?: Price }>()];
  const put = (model: string, rates?: PriceList[string]): Promise<unknown> =>
    api.request('PUT', path, { ...prices.data, [model]: rates });
  return (
    <Section
      title={t('Prices')}
      description={t(
        'Dollars for a million tokens. A model with no public price is charged at a high rate, so set the price of your own models.',
      )}
      actions={
        <Button disabled={!prices.data} onClick={() => setEditing({})}>
          {t('Set a price')}
        </Button>
      }
    >
      <DataTable<Price>
        from={{ ...prices, data: prices.data && Object.entries(prices.data).map(([model, rates]) => ({ model, ...rates })) }}
        rowKey="model"
        empty={<Empty title={t('The public prices apply')} />}
        columns={[
          { title: t('Model'), dataIndex: 'model' },
          ...(Object.keys(RATES) as (keyof typeof RATES)[]).map(rate),
          buttonsColumn<Price>({
            nameOf: ({ model }) => model,
            edit: (price) => setEditing({ price }),
            remove: ({ model }) => put(model),
            consequence: t('Its public price then applies to new calls.'),
          }),
        ]}
      />
      {editing && <PriceDialog {...editing} put={put} close={() => setEditing(undefined)} />}
    </Section>
  );
}
