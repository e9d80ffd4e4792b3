import { Form, Input, InputNumber, Select } from 'antd';
import type { Capability } from 'ffai-agent/sdk';
import { ActionButton, FormDialog, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { saveModels, type Facts, type Profile } from './profiles.ts';
import { t } from './text.ts';

export const CAPABILITIES: [Capability, string][] = [
  ['tools', t('Tools')],
  ['vision', t('Images')],
  ['pdf', 'PDF'],
  ['audio', t('Audio')],
  ['thinking', t('Thinking')],
  ['caching', t('Caching')],
  ['structuredOutput', t('Structured output')],
];

interface Values {
  name?: string;
  window?: number | null;
  maxOutput?: number | null;
  can: Partial<Record<Capability, string>>;
}

interface Props {
  profile: Profile;
  /** Absent for a new one. */
  model?: string;
  /** What holds today. */
  now?: Facts;
  close(): void;
}

const ANSWERS = [
  { value: 'true', label: t('Yes') },
  { value: 'false', label: t('No') },
];

export function FactsDialog({ profile, model = '', now, close }: Props): ReactNode {
  const { base } = useMe();
  const { [model]: set, ...others } = profile.models ?? {};
  const initial = { ...set, can: Object.fromEntries(Object.entries(set?.can ?? {}).map(([key, can]) => [key, String(can)])) };
  const known = (value: unknown): string => (value === undefined ? t('Automatic') : t('Automatic: {{value}}', { value }));

  function save({ name = model, window, maxOutput, can }: Values): Promise<unknown> {
    const answered = Object.entries(can).flatMap(([key, answer]) => (answer ? [[key, answer === 'true']] : []));
    const facts = {
      window: window ?? undefined,
      maxOutput: maxOutput ?? undefined,
      can: Object.fromEntries(answered) as Facts['can'],
    };
    return saveModels(base, profile, { models: { ...others, [name.trim()]: facts } });
  }

  return (
    <FormDialog<Values>
      title={model || t('Add a model')}
      initial={initial}
      save={save}
      close={close}
      extra={
        set && (
          <ActionButton
            danger
            confirm={t('Forget what was set for {{name}}?', { name: model })}
            consequence={t('It stays on the list only if the endpoint lists it.')}
            run={() => saveModels(base, profile, { models: others }).then(close)}
          >
            {t('Forget')}
          </ActionButton>
        )
      }
    >
      {!model && (
        <Form.Item
          name="name"
          label={t('Model')}
          rules={[{ required: true, pattern: /^\s*[!-~]{1,200}\s*$/, message: t('Enter its name as the provider spells it.') }]}
        >
          <Input />
        </Form.Item>
      )}
      <div className="columns">
        <Form.Item name="window" label={t('Context window, in tokens')}>
          <InputNumber
            min={1000}
            precision={0}
            placeholder={known(set?.window ? undefined : now?.window)}
            style={{ width: '100%' }}
          />
        </Form.Item>
        <Form.Item name="maxOutput" label={t('Longest reply, in tokens')}>
          <InputNumber
            min={1}
            precision={0}
            placeholder={known(set?.maxOutput ? undefined : now?.maxOutput)}
            style={{ width: '100%' }}
          />
        </Form.Item>
        {CAPABILITIES.map(([key, label]) => (
          <Form.Item key={key} name={['can', key]} label={label}>
            <Select
              allowClear
              options={ANSWERS}
              placeholder={known(!now?.can || key in initial.can ? undefined : now.can[key] ? t('Yes') : t('No'))}
            />
          </Form.Item>
        ))}
      </div>
    </FormDialog>
  );
}
