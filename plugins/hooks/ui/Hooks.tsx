import {
  ActionButton,
  BackLink,
  Empty,
  Loaded,
  Page,
  Section,
  ShownOnceDialog,
  api,
  useAll,
  type PageProps,
} from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { Editor } from './Editor.tsx';
import type { Hook, Owner } from './hook.ts';
import { HookList } from './HookList.tsx';
import './hooks.css';
import { Runs } from './Runs.tsx';
import { t } from './text.ts';
import { Trial } from './Trial.tsx';

/** `rest` is empty, `new` or `edit/NAME`. */
export function Hooks({ owner, rest, go }: PageProps & { owner: Owner }): ReactNode {
  const [hooks, [secret, setSecret]] = [useAll<Hook>(`${owner.base}/hooks`), useState<string>()];
  if (!rest) return <HookList owner={owner} hooks={hooks} />;
  const hook = hooks.data?.find(({ name }) => rest === `edit/${name}`);
  const path = `${owner.base}/hooks/${hook?.name}`;

  async function save(name: string, definition: object): Promise<void> {
    const saved = await api.request<{ secret?: string }>('PUT', `${owner.base}/hooks/${name}`, definition);
    setSecret(saved.secret);
    await hooks.reload();
    if (!hook) go(`edit/${name}`);
  }

  const actions = hook && (
    <ActionButton
      danger
      confirm={t('Delete the hook {{name}}?', { name: hook.name })}
      consequence={t('It stops running at once, and the record of its runs is deleted.')}
      done={t('Deleted')}
      run={() => api.request('DELETE', path).then(() => go(''))}
    >
      {t('Delete')}
    </ActionButton>
  );
  return (
    <Page title={rest === 'new' ? t('New hook') : (hook?.name ?? t('Hooks'))} actions={actions}>
      <BackLink href={owner.home}>{t('All hooks')}</BackLink>
      <Loaded from={hooks}>
        {(all) =>
          hook || rest === 'new' ? (
            <div className="hook-bench">
              <Section title={t('Definition')}>
                <Editor key={hook?.updatedAt} owner={owner} hook={hook} taken={all.map(({ name }) => name)} save={save} />
              </Section>
              {hook && <Trial key={`${hook.name} ${hook.event}`} hook={hook} path={path} />}
            </div>
          ) : (
            <Empty title={t('It does not exist, or has been deleted.')} />
          )
        }
      </Loaded>
      {hook && <Runs path={path} isOrg={owner.isOrg} />}
      {secret && (
        <ShownOnceDialog
          heading={t('Copy the signing secret')}
          title={t('Signing secret')}
          text={secret}
          note={t('It is shown only this once. Your server needs it to check that each post comes from here.')}
          close={() => setSecret(undefined)}
        />
      )}
    </Page>
  );
}
