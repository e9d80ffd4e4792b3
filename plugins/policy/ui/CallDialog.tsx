import { Checkbox, Form, Input, InputNumber, Modal, Select } from 'antd';
import { SaveForm, api } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { argumentsOf, type Rule, type Schema, type Tool } from './data.ts';
import { t } from './text.ts';
import { Reasons, Verdict } from './Verdict.tsx';

interface Values {
  input?: Record<string, unknown>;
  json?: string;
  planMode?: boolean;
}

/** Nothing for an argument that no single control can ask for. */
function controlFor({ type, enum: listed, items }: Schema): ReactNode {
  const [types, choices] = [[type].flat(), listed ?? (type === 'boolean' ? [true, false] : undefined)];
  if (choices) return <Select allowClear options={choices.map((value) => ({ value: value as string, label: String(value) }))} />;
  if (types.includes('string')) return <Input autoComplete="off" />;
  if (types.includes('number') || types.includes('integer')) return <InputNumber />;
  if (items?.type === 'string') return <Select mode="tags" open={false} suffixIcon={null} />;
}

const withoutBlanks = (input: object): object =>
  JSON.parse(JSON.stringify(input, (_key, value: unknown) => (value === '' || value === null ? undefined : value))) as object;

export function CallDialog({
  tool,
  path,
  session,
  rules,
  close,
}: {
  tool: Tool;
  path: string;
  session: object;
  rules: Rule[];
  close(): void;
}): ReactNode {
  const [answer, setAnswer] = useState<Tool>();
  const fields = argumentsOf(tool.input).map(([name, schema]) => ({ name, control: controlFor(schema) }));

  async function check({ input = {}, json, planMode }: Values): Promise<void> {
    setAnswer(undefined);
    const body = { ...session, planMode, input: { ...withoutBlanks(input), ...(JSON.parse(json?.trim() || '{}') as object) } };
    setAnswer(await api.request<Tool>('POST', `${path}/${encodeURIComponent(tool.name)}/explain`, body));
  }

  return (
    <Modal open title={t('Check a call of {{name}}', { name: tool.name })} footer={null} onCancel={close}>
      <p className="muted">{t('Fill in the arguments that matter. The tool is not run.')}</p>
      <SaveForm<Values> verb={t('Check')} done="" save={check}>
        {fields.map(
          ({ name, control }) =>
            control && (
              <Form.Item key={name} name={['input', ...name.split('.')]} label={name}>
                {control}
              </Form.Item>
            ),
        )}
        {(!tool.input?.properties || fields.some(({ control }) => !control)) && (
          <Form.Item name="json" label={t('Other arguments, as JSON')}>
            <Input.TextArea className="mono" autoSize={{ minRows: 2 }} />
          </Form.Item>
        )}
        <Form.Item name="planMode" valuePropName="checked">
          <Checkbox>{t('While planning')}</Checkbox>
        </Form.Item>
        <div role="status">
          {answer && (
            <Form.Item>
              <Verdict tool={answer} />
              <Reasons tool={answer} rules={rules} />
            </Form.Item>
          )}
        </div>
      </SaveForm>
    </Modal>
  );
}
