import { Form, Input } from 'antd';
import { SaveForm, Section, api, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { Citations, type Passage } from './Citations.tsx';
import { t } from './text.ts';

export function TrySearch(): ReactNode {
  const [{ base }, [found, setFound]] = [useMe(), useState<{ passages: Passage[] }>()];
  const search = async (question: object): Promise<void> =>
    setFound(await api.request('POST', `${base}/knowledge/search`, question));
  return (
    <Section title={t('Try a search')} description={t('See the passages that the agent would find for you.')}>
      <SaveForm<{ query: string }> verb={t('Search')} done="" save={search}>
        <Form.Item
          name="query"
          label={t('Words to find')}
          rules={[{ required: true, whitespace: true, message: t('Type a few words.') }]}
        >
          <Input maxLength={1000} />
        </Form.Item>
      </SaveForm>
      <div role="status" className={found ? undefined : 'unseen'}>
        {found && <Citations isOpen passages={found.passages} />}
      </div>
    </Section>
  );
}
