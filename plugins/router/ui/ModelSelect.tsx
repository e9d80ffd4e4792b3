import { Select, type SelectProps } from 'antd';
import { useAll } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

/** An embedding model cannot always be told by its name, so that choice offers them all. */
export function ModelSelect({ isEmbedding, ...select }: SelectProps & { isEmbedding?: boolean }): ReactNode {
  const { data = [] } = useAll<{ name: string; isEmbedding: boolean }>('/api/models');
  const models = [...data.filter((model) => isEmbedding && model.isEmbedding), ...data.filter((model) => !model.isEmbedding)];
  return (
    <Select allowClear showSearch placeholder={t('None')} options={models.map(({ name }) => ({ value: name }))} {...select} />
  );
}
