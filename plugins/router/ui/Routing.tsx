import { Button, Tabs } from 'antd';
import { ActionButton, Badge, Loaded, Page, api, useAll, useApi, useMe, type PageProps } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import type { Proposal, Settings } from '../entities.ts';
import { Decisions } from './Decisions.tsx';
import { Defaults } from './Defaults.tsx';
import { Proposals } from './Proposals.tsx';
import { Rules } from './Rules.tsx';
import { t } from './text.ts';
import { Trial } from './Trial.tsx';

export function Routing({ rest, go }: PageProps): ReactNode {
  const path = `${useMe().base}/routing`;
  const [saved, proposals] = [useApi<Settings>(path), useAll<Proposal>(`${path}/proposals`)];
  // Only the changes are held, so that saving does not undo a proposal that was accepted meanwhile.
  const [changes, setChanges] = useState<Settings>();
  const draft = { ...saved.data, ...changes };
  const change = (more: Settings): void => setChanges({ ...changes, ...more });
  const open = proposals.data?.filter(({ state }) => state === 'open').length ?? 0;

  async function save(): Promise<void> {
    await api.request('PUT', path, draft);
    await saved.reload();
    setChanges(undefined);
  }

  const tabs = [
    { key: 'models', label: t('Models'), children: <Defaults draft={draft} change={change} /> },
    { key: 'rules', label: t('Rules'), children: <Rules rules={draft.rules ?? []} change={(rules) => change({ rules })} /> },
    { key: 'trial', label: t('Try it'), children: <Trial draft={draft} /> },
    { key: 'decisions', label: t('Decisions'), destroyOnHidden: true, children: <Decisions /> },
    {
      key: 'proposals',
      label: (
        <>
          {t('Proposals')} {open > 0 && <Badge tone="accent">{open}</Badge>}
        </>
      ),
      children: <Proposals from={proposals} />,
    },
  ];
  return (
    <Page
      title={t('Routing')}
      description={t('Which model answers each request, and which is tried when it fails.')}
      actions={
        changes && (
          <>
            <Badge tone="warn">{t('Not saved')}</Badge>
            <Button onClick={() => setChanges(undefined)}>{t('Discard')}</Button>
            <ActionButton type="primary" done={t('Saved')} run={save}>
              {t('Save')}
            </ActionButton>
          </>
        )
      }
    >
      <Loaded from={saved}>{() => <Tabs activeKey={rest || 'models'} onChange={go} items={tabs} />}</Loaded>
    </Page>
  );
}
