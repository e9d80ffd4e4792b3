import { Form, Select, type SelectProps } from 'antd';
import type { ReactNode } from 'react';
import { useAll } from './api.ts';
import { t } from './words.ts';

const optionsOf = (names: string[]): { value: string }[] => [...new Set(names)].map((value) => ({ value }));
const orNone = (names: string[]): string[] | undefined => (names.length > 0 ? names : undefined);

/** An embedding model cannot always be told by its name, so that choice offers them all. */
export function ModelSelect({
  isEmbedding,
  offers = () => true,
  ...select
}: SelectProps & { isEmbedding?: boolean; offers?(model: string): boolean }): ReactNode {
  const { data = [] } = useAll<{ name: string; isEmbedding: boolean }>('/api/models');
  const models = [...data.filter((model) => isEmbedding && model.isEmbedding), ...data.filter((model) => !model.isEmbedding)];
  return (
    <Select
      allowClear
      showSearch
      placeholder={t('None')}
      options={optionsOf(models.map(({ name }) => name).filter(offers))}
      {...select}
    />
  );
}

/** A form's fields for the regions and profiles that data may go to. `under` is the path of the value that holds them. */
export const AllowanceFields = ({
  profiles,
  under = [],
}: {
  profiles: { name: string; region?: string }[];
  under?: string[];
}): ReactNode => (
  <div className="columns">
    <Form.Item name={[...under, 'regions']} label={t('Only these regions')} normalize={orNone}>
      <Select mode="tags" placeholder={t('Any region')} options={optionsOf(profiles.flatMap(({ region }) => region ?? []))} />
    </Form.Item>
    <Form.Item name={[...under, 'profiles']} label={t('Only these profiles')} normalize={orNone}>
      <Select mode="multiple" placeholder={t('Any profile')} options={optionsOf(profiles.map(({ name }) => name))} />
    </Form.Item>
  </div>
);
