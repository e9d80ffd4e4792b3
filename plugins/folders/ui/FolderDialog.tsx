import { Alert, Form, Input, Select } from 'antd';
import type { Folder } from 'ffai-agent/sdk';
import { FormDialog, api, useAll, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

type Values = Pick<Folder, 'name' | 'model' | 'allow'>;

const orNone = (names: string[]): string[] | undefined => (names.length > 0 ? names : undefined);
const optionsOf = (names: string[]): { value: string }[] => [...new Set(names)].map((value) => ({ value }));
const passes = (names: readonly string[] | undefined, name = ''): boolean =>
  !names || names.some((listed) => listed.toLowerCase() === name.toLowerCase());

export function FolderDialog({ folder, close }: { folder?: Folder; close(): void }): ReactNode {
  const [{ base }, [form]] = [useMe(), Form.useForm<Values>()];
  const profiles = useAll<{ name: string; region?: string; unavailable?: string }>(`${base}/profiles`).data?.filter(
    ({ name }) => name !== 'demo',
  );
  const models = useAll<{ name: string; isEmbedding: boolean }>('/api/models').data ?? [];
  const allow = Form.useWatch('allow', form);
  const left = (profiles ?? [])
    .filter(({ name, region, unavailable }) => !unavailable && passes(allow?.profiles, name) && passes(allow?.regions, region))
    .map(({ name }) => name);
  const isLeft = (model: string): boolean => left.includes(model.split('/')[0]!);
  const isLimited = profiles && (allow?.regions ?? allow?.profiles);

  const checkModel = async (_rule: unknown, model?: string): Promise<void> => {
    if (model && isLimited && !isLeft(model)) throw new Error(t('The limits exclude this model.'));
  };

  return (
    <FormDialog<Values>
      title={folder ? t('Edit {{name}}', { name: folder.name }) : t('Add a folder')}
      form={form}
      initial={folder}
      close={close}
      save={(values) => api.request(folder ? 'PUT' : 'POST', `${base}/folders${folder ? `/${folder.id}` : ''}`, values)}
    >
      <Form.Item name="name" label={t('Name')} rules={[{ required: true, whitespace: true, message: t('Name the folder.') }]}>
        <Input maxLength={100} />
      </Form.Item>
      <div className="columns">
        <Form.Item name={['allow', 'regions']} label={t('Only these regions')} normalize={orNone}>
          <Select
            mode="tags"
            placeholder={t('Any region')}
            options={optionsOf(profiles?.flatMap(({ region }) => region ?? []) ?? [])}
          />
        </Form.Item>
        <Form.Item name={['allow', 'profiles']} label={t('Only these profiles')} normalize={orNone}>
          <Select mode="multiple" placeholder={t('Any profile')} options={optionsOf(profiles?.map(({ name }) => name) ?? [])} />
        </Form.Item>
      </div>
      {isLimited && (
        <Alert
          showIcon
          type={left.length > 0 ? 'info' : 'warning'}
          title={
            left.length > 0
              ? t('This leaves {{names}}. A session can then move only to a folder that is at least as strict.', {
                  names: left.join(', '),
                })
              : t('This leaves no profile, so no model would answer.')
          }
        />
      )}
      <Form.Item
        name="model"
        label={t('Model')}
        extra={isLimited && t('Choose one if the limits exclude the default model and its fallbacks.')}
        rules={[{ validator: checkModel }]}
      >
        <Select
          allowClear
          showSearch
          placeholder={t('Automatic')}
          options={optionsOf(models.filter(({ name, isEmbedding }) => !isEmbedding && isLeft(name)).map(({ name }) => name))}
        />
      </Form.Item>
    </FormDialog>
  );
}
