import { Form, Input } from 'antd';
import { Loaded, SaveForm, Section, api, useApi, useMe } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

export function Instructions({ isEditable }: { isEditable?: boolean }): ReactNode {
  const path = `${useMe().base}/instructions`;
  const read = useApi<{ text: string }>(path);
  return (
    <Section title={t('Standing instructions')} description={t('The agent follows these in every session.')}>
      <Loaded from={read}>
        {({ text }) =>
          isEditable ? (
            <SaveForm key={text} initial={{ text }} save={(values) => api.request('PUT', path, values)}>
              <Form.Item name="text" rules={[{ max: 10_000, message: t('Use at most 10,000 characters.') }]}>
                <Input.TextArea
                  aria-label={t('Standing instructions')}
                  autoSize={{ minRows: 4, maxRows: 16 }}
                  placeholder={t('For example: Give amounts in euros, without tax.')}
                />
              </Form.Item>
            </SaveForm>
          ) : (
            <div className={text ? 'plain-text' : 'muted'}>{text || t('None are set.')}</div>
          )
        }
      </Loaded>
    </Section>
  );
}
