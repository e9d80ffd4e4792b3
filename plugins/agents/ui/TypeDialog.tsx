import { Checkbox, Form, Input, InputNumber, Select } from 'antd';
import type { AgentType } from 'ffai-agent/sdk';
import { FormDialog, api, useAll, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

const Limit = ({ name, label, max }: { name: string; label: string; max?: number }): ReactNode => (
  <Form.Item name={name} label={label} normalize={(value: number | null) => value ?? undefined}>
    <InputNumber min={1} max={max} precision={0} controls={false} placeholder={t('Default')} style={{ width: '100%' }} />
  </Form.Item>
);

/** `taken` are the names that a new type would overwrite. */
export function TypeDialog({ type, taken = [], close }: { type?: AgentType; taken?: string[]; close(): void }): ReactNode {
  const { base, member } = useMe();
  const known = useAll<{ name: string }>(`${base}/members/${member.id}/tools`).data ?? [];
  const required = { required: true, whitespace: true, message: t('Fill this in.') };
  const save = ({ name, tools, task, ...spec }: AgentType): Promise<unknown> =>
    api.request('PUT', `${base}/agent-types/${name}`, {
      ...spec,
      task: task || undefined,
      tools: tools?.length || type?.tools?.length === 0 ? tools : undefined,
    });
  return (
    <FormDialog<AgentType> title={type?.name ?? t('New type')} width={640} initial={type} save={save} close={close}>
      <Form.Item
        name="name"
        label={t('Name')}
        hidden={type !== undefined}
        rules={[
          {
            required: true,
            pattern: /^[a-z][a-z\d-]{0,39}$/,
            message: t('Use small letters, digits and hyphens, starting with a letter.'),
          },
          {
            message: t('A type has this name already.'),
            validator: (_, name: string) => (taken.includes(name) ? Promise.reject(new Error()) : Promise.resolve()),
          },
        ]}
      >
        <Input spellCheck={false} autoFocus />
      </Form.Item>
      <Form.Item name="description" label={t('When to use it')} extra={t('The agent chooses a type by this.')} rules={[required]}>
        <Input maxLength={500} />
      </Form.Item>
      <Form.Item name="instructions" label={t('Instructions')} rules={[required]}>
        <Input.TextArea autoSize={{ minRows: 3, maxRows: 12 }} maxLength={20_000} />
      </Form.Item>
      <Form.Item name="tools" label={t('Tools')} extra={t('A * stands for any text. It never has a tool that its parent lacks.')}>
        <Select mode="tags" placeholder={t("All of its parent's")} options={known.map(({ name }) => ({ value: name }))} />
      </Form.Item>
      <div className="columns">
        <Form.Item name="readOnly" valuePropName="checked">
          <Checkbox>{t('Only reads')}</Checkbox>
        </Form.Item>
        <Form.Item name="spawns" valuePropName="checked">
          <Checkbox>{t('Starts sub-agents')}</Checkbox>
        </Form.Item>
      </div>
      <div className="columns">
        <Limit name="tokens" label={t('Most tokens')} />
        <Limit name="iterations" label={t('Most model calls')} max={30} />
      </div>
      <div className="columns">
        <Limit name="timeoutSeconds" label={t('Most seconds')} />
        <Form.Item name="task" label={t('Task, for routing rules')}>
          <Input spellCheck={false} maxLength={100} placeholder={t("The type's name")} />
        </Form.Item>
      </div>
    </FormDialog>
  );
}
