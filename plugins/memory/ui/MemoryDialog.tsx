import { Form, Input, Select } from 'antd';
import { FormDialog, api } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { KINDS, keyOf, type Listed, type Memory } from './memory.ts';
import { t } from './text.ts';

type Values = Pick<Memory, 'name' | 'kind' | 'description' | 'body'>;

interface Props {
  base: string;
  memory?: Memory;
  /** A new memory must not replace one of these. */
  others?: Listed[];
  close(): void;
}

const NEEDED = { required: true, whitespace: true, message: t('Fill this in.') };

export function MemoryDialog({ base, memory, others = [], close }: Props): ReactNode {
  const isFree = (_: unknown, wanted = ''): Promise<void> =>
    others.some(({ name }) => keyOf(name) === keyOf(wanted)) ? Promise.reject(new Error()) : Promise.resolve();
  return (
    <FormDialog<Values>
      title={memory ? t('Edit the memory') : t('Add a memory')}
      width={640}
      close={close}
      initial={memory ?? { kind: 'reference' }}
      save={({ name, ...fields }) => api.request('PUT', `${base}/memories/${encodeURIComponent(name)}`, fields)}
    >
      <div className="columns">
        <Form.Item
          name="name"
          label={t('Name')}
          validateFirst
          rules={[
            NEEDED,
            { pattern: /^\s*[\p{L}\p{N}][^[\]|]*$/u, message: t('Start with a letter or a digit, and leave out [, ] and |.') },
            { validator: isFree, message: t('A memory has this name already.') },
          ]}
        >
          <Input autoFocus={!memory} disabled={!!memory} maxLength={80} />
        </Form.Item>
        <Form.Item name="kind" label={t('Kind')}>
          <Select options={Object.entries(KINDS).map(([value, label]) => ({ value, label }))} />
        </Form.Item>
      </div>
      <Form.Item
        name="description"
        label={t('Description')}
        extra={t('One line, by which the agent decides whether to read the rest.')}
        rules={[NEEDED]}
      >
        <Input maxLength={200} />
      </Form.Item>
      <Form.Item
        name="body"
        label={t('Text')}
        extra={t('Write [[name]] to link to another memory.')}
        rules={[NEEDED, { max: 10_000, message: t('Use at most 10,000 characters.') }]}
      >
        <Input.TextArea autoSize={{ minRows: 6, maxRows: 18 }} />
      </Form.Item>
    </FormDialog>
  );
}
