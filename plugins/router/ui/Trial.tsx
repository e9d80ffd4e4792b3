import { Alert, Checkbox, Form, Input, InputNumber, Select } from 'antd';
import { MemberSelect, SaveForm, Section, api, formatNumber, useAll, useMe, useMembersPath } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import type { Settings } from '../entities.ts';
import { CONDITIONS } from './RuleDialog.tsx';
import { t } from './text.ts';
import { FILES, filled, optionsOf, reasonIn } from './words.ts';

type Reasoned = { model: string; reason: string }[];

interface Outcome {
  signals: { tokens: number; isLight: boolean };
  candidates: Reasoned;
  skipped: Reasoned;
}

const List = ({ title, items }: { title: string; items: Reasoned }): ReactNode =>
  items.length > 0 && (
    <div className="plain-text">
      <strong>{title}</strong>
      {items.map(({ model, reason }, index) => (
        <div key={index}>
          {model} <span className="muted">· {reasonIn(reason)}</span>
        </div>
      ))}
    </div>
  );

const Result = ({ signals: { tokens, isLight }, candidates: [first, ...rest], skipped }: Outcome): ReactNode => (
  <Section title={t('Result')}>
    <Alert
      showIcon
      type={first ? 'success' : 'error'}
      title={first ? t('{{model}} would answer.', { model: first.model }) : t('No model could answer.')}
      description={[
        first && reasonIn(first.reason),
        t('{{tokens}} tokens', { tokens: formatNumber(tokens) }),
        isLight ? t('Light') : t('Heavy'),
      ]
        .filter(Boolean)
        .join(' · ')}
    />
    <List title={t('If it fails')} items={rest} />
    <List title={t('Passed over')} items={skipped} />
  </Section>
);

export function Trial({ draft }: { draft: Settings }): ReactNode {
  const [{ base }, members] = [useMe(), useMembersPath()];
  const folders = useAll<{ id: string; name: string }>(`${base}/folders`).data ?? [];
  const [last, setLast] = useState<{ outcome: Outcome; under: string }>();
  const named = { allowClear: true, showSearch: { optionFilterProp: 'name' }, fieldNames: { value: 'id', label: 'name' } };

  async function run(sample: object): Promise<void> {
    const outcome = await api.request<Outcome>('POST', `${base}/routing/trial`, { text: '', ...filled(sample), settings: draft });
    setLast({ outcome, under: JSON.stringify(draft) });
  }

  return (
    <div className="stack">
      <SaveForm<object> verb={t('Try')} done="" save={run}>
        <Form.Item
          name="text"
          label={t('Sample message')}
          extra={t('It is tried on the models and rules as you have them here, saved or not.')}
        >
          <Input.TextArea rows={2} />
        </Form.Item>
        <div className="columns">
          <Form.Item name="tokens" label={t('Tokens so far')}>
            <InputNumber min={0} precision={0} placeholder="0" style={{ width: '100%' }} />
          </Form.Item>
          <Form.Item name="files" label={CONDITIONS.files}>
            <Select mode="multiple" placeholder={t('None')} options={optionsOf(FILES)} />
          </Form.Item>
          <Form.Item name="task" label={CONDITIONS.task}>
            <Input placeholder={t('None')} />
          </Form.Item>
          <Form.Item name="channel" label={CONDITIONS.channel}>
            <Input placeholder="web" />
          </Form.Item>
          <Form.Item name="folder" label={t('Folder')}>
            <Select {...named} placeholder={t('None')} options={folders.map(({ id, name }) => ({ id, name }))} />
          </Form.Item>
          {members && (
            <Form.Item name="member" label={t('Member')}>
              <MemberSelect allowClear placeholder={t('You')} />
            </Form.Item>
          )}
        </div>
        <Form.Item name="isNearLimit" valuePropName="checked">
          <Checkbox>{t('Past 80% of a quota')}</Checkbox>
        </Form.Item>
      </SaveForm>
      {last?.under === JSON.stringify(draft) && <Result {...last.outcome} />}
    </div>
  );
}
