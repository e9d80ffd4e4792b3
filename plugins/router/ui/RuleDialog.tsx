import { Form, Input, InputNumber, Select } from 'antd';
import { FormDialog, ModelSelect } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Rule } from '../entities.ts';
import { t } from './text.ts';
import { FILES, PREFERENCES, PURPOSES, RANKINGS, filled, optionsOf } from './words.ts';

export const CONDITIONS: Record<keyof Rule['when'], string> = {
  minTokens: t('Tokens, at least'),
  maxTokens: t('Tokens, at most'),
  files: t('Attached files'),
  light: t('Weight of the turn'),
  task: t('Type of sub-agent'),
  preference: t("Member's preference"),
  channel: t('Channel'),
  purpose: t('Purpose'),
};
export const KINDS = { any: t('Any file'), ...FILES };
export const WEIGHTS = { true: t('Light'), false: t('Heavy') };

type Values = Omit<Rule, 'when'> & { when: Omit<Rule['when'], 'light'>; light?: string };

export function RuleDialog({ rule, apply, close }: { rule?: Rule; apply(rule: Rule): void; close(): void }): ReactNode {
  const any = { placeholder: t('Any'), allowClear: true };
  const tokens = <InputNumber min={0} precision={0} placeholder={t('Any')} style={{ width: '100%' }} />;
  const condition = (key: keyof Rule['when'], control: ReactNode): ReactNode => (
    <Form.Item name={key === 'light' ? key : ['when', key]} label={CONDITIONS[key]}>
      {control}
    </Form.Item>
  );
  const { turn, compaction, hook } = PURPOSES;
  return (
    <FormDialog<Values>
      title={rule ? t('Edit {{name}}', { name: rule.name }) : t('Add a rule')}
      width={600}
      initial={{ by: 'order', ...rule, light: rule?.when.light?.toString() }}
      verb={t('Apply')}
      done=""
      close={close}
      save={async ({ when, light, ...values }) =>
        apply({ ...values, when: filled({ ...when, light: light ? light === 'true' : undefined }) })
      }
    >
      <Form.Item name="name" label={t('Name')} rules={[{ required: true, whitespace: true, message: t('Name the rule.') }]}>
        <Input maxLength={60} />
      </Form.Item>
      <div className="columns">
        <Form.Item name="models" label={t('Models')} rules={[{ required: true, message: t('Choose a model.') }]}>
          <ModelSelect mode="multiple" maxCount={8} />
        </Form.Item>
        <Form.Item name="by" label={t('Order')}>
          <Select options={optionsOf(RANKINGS)} />
        </Form.Item>
      </div>
      <p className="muted">{t('It applies when all that you fill in below holds.')}</p>
      <div className="columns">
        {condition('minTokens', tokens)}
        {condition('maxTokens', tokens)}
        {condition('files', <Select {...any} options={optionsOf(KINDS)} />)}
        {condition('light', <Select {...any} options={optionsOf(WEIGHTS)} />)}
        {condition('task', <Input placeholder={t('Any')} maxLength={100} />)}
        {condition('preference', <Select {...any} options={optionsOf(PREFERENCES)} />)}
        {condition('channel', <Input placeholder={t('Any')} maxLength={100} />)}
        {condition(
          'purpose',
          <Select allowClear placeholder={turn} options={optionsOf({ compaction: compaction!, hook: hook! })} />,
        )}
      </div>
    </FormDialog>
  );
}
