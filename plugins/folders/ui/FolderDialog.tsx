import { Alert, Form, Input } from 'antd';
import type { Folder } from 'ffai-agent/sdk';
import { AllowanceFields, FormDialog, ModelSelect, api, useAll, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

type Values = Pick<Folder, 'name' | 'model' | 'allow'>;

const passes = (names: readonly string[] | undefined, name = ''): boolean =>
  !names || names.some((listed) => listed.toLowerCase() === name.toLowerCase());

export function FolderDialog({ folder, close }: { folder?: Folder; close(): void }): ReactNode {
  const [{ base }, [form]] = [useMe(), Form.useForm<Values>()];
  const profiles = useAll<{ name: string; region?: string; unavailable?: string }>(`${base}/profiles`).data?.filter(
    ({ name }) => name !== 'demo',
  );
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
      <AllowanceFields profiles={profiles ?? []} under={['allow']} />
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
        <ModelSelect placeholder={t('Automatic')} offers={isLeft} />
      </Form.Item>
    </FormDialog>
  );
}
