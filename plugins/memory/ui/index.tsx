import { Tabs } from 'antd';
import { Page, useMe, type PageProps, type Pages } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { Instructions } from './Instructions.tsx';
import { referenceIn, type Place } from './memory.ts';
import './memory.css';
import { MemoryList } from './MemoryList.tsx';
import { MemoryPage } from './MemoryPage.tsx';
import { t } from './text.ts';

function OfMember({ rest, go }: PageProps): ReactNode {
  const [{ scope, name }, place] = [referenceIn(rest), { home: '#/settings/my-memory', editable: 'member' } satisfies Place];
  if (name) return <MemoryPage place={place} scope={scope} name={name} leave={() => go('')} />;
  const shared = (
    <div className="stack">
      <Instructions />
      <MemoryList place={place} scope="organisation" />
    </div>
  );
  return (
    <Page title={t('Memory')} description={t('What the agent remembers from one session to the next.')}>
      <Tabs
        activeKey={scope}
        onChange={go}
        destroyOnHidden
        items={[
          { key: 'member', label: t('Yours'), children: <MemoryList place={place} scope="member" /> },
          { key: 'organisation', label: t("The organisation's"), children: shared },
        ]}
      />
    </Page>
  );
}

function OfOrg({ rest, go }: PageProps): ReactNode {
  const [{ can }, { name }] = [useMe(), referenceIn(rest)];
  const place: Place = { home: '#/admin/memory', editable: can('memory.manage') ? 'organisation' : undefined };
  if (name) return <MemoryPage place={place} scope="organisation" name={name} leave={() => go('')} />;
  return (
    <Page title={t('Memory')} description={t("What the agent knows in every member's sessions. Every member can read it.")}>
      <Instructions isEditable={can('memory.instruct')} />
      <MemoryList place={place} scope="organisation" />
    </Page>
  );
}

export default { memory: OfOrg, 'my-memory': OfMember } satisfies Pages;
