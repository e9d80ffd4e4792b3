import { Tabs } from 'antd';
import { AddButton, Page, useAll, useMe, type PageProps, type Pages } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Rule } from './data.ts';
import './policy.css';
import { RuleDialog } from './RuleDialog.tsx';
import { RuleList } from './RuleList.tsx';
import { t } from './text.ts';
import { WhyNot } from './WhyNot.tsx';

function Rules({ rest, go }: PageProps): ReactNode {
  const { base, can, member: me } = useMe();
  const rules = useAll<Rule>(`${base}/rules`);
  const [tab, member = me.id] = rest.split('/');
  const list = <RuleList rules={rules} />;
  return (
    <Page
      title={t('Rules')}
      description={t('Which tools members have, and which calls run, are confirmed or are refused.')}
      actions={can('rules.manage') && <AddButton verb={t('Add a rule')}>{(close) => <RuleDialog close={close} />}</AddButton>}
    >
      {can('rules.manage') ? (
        <Tabs
          activeKey={tab === 'why' ? 'why' : 'rules'}
          onChange={(key) => go(key === 'why' ? key : '')}
          destroyOnHidden
          items={[
            { key: 'rules', label: t('Rules'), children: list },
            {
              key: 'why',
              label: t('Why not?'),
              children: <WhyNot member={member} rules={rules.data ?? []} choose={(id) => go(`why/${id}`)} />,
            },
          ]}
        />
      ) : (
        list
      )}
    </Page>
  );
}

export default { rules: Rules } satisfies Pages;
