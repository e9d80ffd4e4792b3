import { Form, Input, InputNumber, Select } from 'antd';
import { Json, SaveForm, Section, api, formatDuration } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { CodeArea } from './CodeArea.tsx';
import { isOfTool } from './events.ts';
import type { Hook, Run } from './hook.ts';
import { t } from './text.ts';
import { Verdict } from './Verdict.tsx';

interface Outcome {
  applies: boolean;
  reply?: Pick<Run, 'decision'>;
  error?: string;
  ms: number;
}

type Sample = Record<string, unknown> & { input?: string; output?: string; error?: object };

const JSON_RULE = { message: t('This is not valid JSON.'), validator: async (_: unknown, text: string) => void JSON.parse(text) };

const Choice = ({ name, label, among }: { name: string | string[]; label: string; among: string[] }): ReactNode => (
  <Form.Item name={name} label={label} initialValue={among[0]}>
    <Select options={among.map((value) => ({ value }))} />
  </Form.Item>
);

const JsonField = ({ name, label, sample }: { name: string; label: string; sample: string }): ReactNode => (
  <Form.Item name={name} label={label} initialValue={sample} rules={[JSON_RULE]} validateTrigger="onBlur">
    <CodeArea autoSize={{ minRows: 2, maxRows: 12 }} />
  </Form.Item>
);

const TextField = ({ name, label, sample }: { name: string | string[]; label: string; sample: string }): ReactNode => (
  <Form.Item name={name} label={label} initialValue={sample}>
    <Input.TextArea autoSize={{ minRows: 2, maxRows: 12 }} />
  </Form.Item>
);

const TypeField = (): ReactNode => (
  <Form.Item name="type" label={t('Type of agent')} initialValue="explore">
    <Input spellCheck={false} />
  </Form.Item>
);

const FIELDS: Partial<Record<Hook['event'], ReactNode>> = {
  UserPromptSubmit: <TextField name="text" label={t('Message')} sample={t('A sample message.')} />,
  PostToolUse: <JsonField name="output" label={t('Result')} sample={'{ "salary": 5000 }'} />,
  PostToolUseFailure: (
    <>
      <Choice name={['error', 'class']} label={t('Class of error')} among={['system', 'business', 'security']} />
      <TextField name={['error', 'message']} label={t('Message')} sample={t('A sample message.')} />
    </>
  ),
  PreCompact: <Choice name="cause" label={t('Cause')} among={['check', 'overflow', 'asked']} />,
  Stop: (
    <>
      <TextField name="text" label={t('Message')} sample={t('A sample message.')} />
      <Form.Item name="round" label={t('Round')} initialValue={0} normalize={(round: number | null) => round ?? 0}>
        <InputNumber min={0} max={3} precision={0} controls={false} />
      </Form.Item>
    </>
  ),
  SubagentStart: (
    <>
      <TypeField />
      <TextField name="prompt" label={t('Message')} sample={t('A sample message.')} />
    </>
  ),
  SubagentStop: (
    <>
      <TypeField />
      <Choice
        name="status"
        label={t('Outcome')}
        among={['completed', 'failed', 'timed_out', 'out_of_budget', 'out_of_iterations', 'stopped']}
      />
      <TextField name="text" label={t('Message')} sample={t('A sample message.')} />
    </>
  ),
  SessionEnd: <Choice name="reason" label={t('Cause')} among={['reset', 'erased']} />,
};

export function Trial({ hook, path }: { hook: Hook; path: string }): ReactNode {
  const [outcome, setOutcome] = useState<Outcome>();

  async function run({ input, output, error, ...fields }: Sample): Promise<void> {
    setOutcome(undefined);
    const parsed = (text?: string): unknown => text && JSON.parse(text);
    const sample = { ...fields, input: parsed(input), output: parsed(output), error: error && { code: 'sample', ...error } };
    setOutcome(await api.request<Outcome>('POST', `${path}/try`, sample));
  }

  const tool = hook.if?.split('(')[0]!.trim().replaceAll('*', 'sample') ?? 'sample_tool';
  return (
    <Section
      title={t('Trial run')}
      description={t('Runs the saved hook on a sample event. No tool is called, but a webhook or a model is.')}
    >
      <SaveForm<Sample> verb={t('Run the trial')} done="" save={run}>
        {isOfTool(hook.event) && (
          <>
            <div className="columns">
              <Form.Item name="tool" label={t('Tool')} initialValue={tool}>
                <Input spellCheck={false} />
              </Form.Item>
              <Choice name="effect" label={t('Effect')} among={['write', 'read', 'destructive', 'internal']} />
            </div>
            <JsonField name="input" label={t('Arguments')} sample={'{ "amount": 800 }'} />
          </>
        )}
        {FIELDS[hook.event]}
      </SaveForm>
      <div role="status" className={outcome ? 'stack form' : 'unseen'}>
        {outcome?.applies === false && t('The rule does not match this call, so the hook would not run.')}
        {outcome?.applies && (
          <div className="row">
            <Verdict decision={outcome.reply?.decision} error={outcome.error} />
            <span className="muted">{formatDuration(outcome.ms)}</span>
          </div>
        )}
        {outcome?.reply !== undefined && <Json title={t('Reply of the hook')} value={outcome.reply} />}
      </div>
    </Section>
  );
}
