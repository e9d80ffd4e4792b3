import { Select } from 'antd';
import { ActionButton, Section, api, useMe } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { useActors } from './members.ts';
import { t } from './text.ts';

export function Erasure(): ReactNode {
  const [{ base }, { options }, [member, setMember]] = [useMe(), useActors(), useState<string>()];
  return (
    <Section
      title={t("Erase a member's content")}
      description={t('The events stay, and the chains remain valid. To erase one session, open it from the events.')}
    >
      <div className="row">
        <Select
          className="filter audit-member"
          aria-label={t('Member')}
          placeholder={t('Choose a member')}
          showSearch={{ optionFilterProp: 'label' }}
          options={options}
          value={member}
          onChange={setMember}
        />
        <ActionButton
          danger
          disabled={!member}
          run={() => api.request('POST', `${base}/erasures`, { member }).then(() => setMember(undefined))}
          confirm={t('Erase the content of {{name}}?', { name: options.find(({ value }) => value === member)?.label })}
          consequence={t('All their conversations, files and memories are erased for good.')}
          done={t('Erased')}
        >
          {t('Erase')}
        </ActionButton>
      </div>
    </Section>
  );
}
