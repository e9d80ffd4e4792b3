import { Checkbox, Form } from 'antd';
import { ModelSelect } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Settings } from '../entities.ts';
import { t } from './text.ts';
import { SETTINGS } from './words.ts';

export function Defaults({ draft, change }: { draft: Settings; change(more: Settings): void }): ReactNode {
  const field = (
    name: Exclude<keyof Settings, 'rules' | 'lightTurns'>,
    extra: string,
    more?: Parameters<typeof ModelSelect>[0],
  ): ReactNode => (
    <Form.Item label={SETTINGS[name]} htmlFor={`routing-${name}`} extra={extra}>
      <ModelSelect
        id={`routing-${name}`}
        value={draft[name]}
        onChange={(value: unknown) => change({ [name]: value })}
        {...more}
      />
    </Form.Item>
  );
  return (
    <Form className="form" layout="vertical">
      {field('model', t('It answers unless a pin or a rule says otherwise.'), { placeholder: t("The operator's choice") })}
      {field('fallbacks', t('Tried in this order when a model fails.'), { mode: 'multiple', maxCount: 8 })}
      {field('cheapModel', t('It takes over past 80% of a quota.'))}
      {draft.cheapModel && (
        <>
          <Form.Item extra={t('A light turn is one short line, with no files, that does not follow work with tools.')}>
            <Checkbox checked={draft.lightTurns !== false} onChange={({ target }) => change({ lightTurns: target.checked })}>
              {SETTINGS.lightTurns}
            </Checkbox>
          </Form.Item>
          {field('classifierModel', t('A small model that rates each turn as light or heavy. It adds up to 3 seconds.'))}
        </>
      )}
      {field('embeddingModel', t('It lets knowledge be searched by meaning.'), { isEmbedding: true })}
    </Form>
  );
}
