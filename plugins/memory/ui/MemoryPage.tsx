import { Button } from 'antd';
import { ActionButton, BackLink, Badge, Loaded, Page, Section, api, formatTime, useApi } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { KINDS, keyOf, restOf, useBase, type Memory, type Place, type Reference } from './memory.ts';
import { MemoryDialog } from './MemoryDialog.tsx';
import { t } from './text.ts';

function Body({ home, memory: { body, links } }: { home: string; memory: Memory }): ReactNode {
  const parts = body.split(/\[\[([^[\]|\n]+(?:\|[^[\]\n]*)?)\]\]/).map((part, index) => {
    if (index % 2 === 0) return part;
    const [name, ...words] = part.split('|');
    const [target, label] = [links.find((link) => keyOf(link.name) === keyOf(name!)), words.join('|') || name];
    return target ? (
      <a key={index} href={`${home}/${restOf(target)}`}>
        {label}
      </a>
    ) : (
      <span key={index} className="muted" title={t('No memory has this name.')}>
        [[{part}]]
      </span>
    );
  });
  return <p className="memory-body plain-text">{parts}</p>;
}

export function MemoryPage({ place, scope, name, leave }: Reference & { place: Place; leave(): void }): ReactNode {
  const [base, [isEditing, setEditing]] = [useBase(scope), useState(false)];
  const path = `${base}/memories/${encodeURIComponent(name)}`;
  const read = useApi<Memory>(path);
  const actions = read.data && place.editable === scope && (
    <>
      <Button onClick={() => setEditing(true)}>{t('Edit')}</Button>
      <ActionButton
        danger
        confirm={t('Delete the memory {{name}}?', { name })}
        consequence={t('The agent forgets it for good.')}
        done={t('Deleted')}
        run={() => api.request('DELETE', path).then(leave)}
      >
        {t('Delete')}
      </ActionButton>
    </>
  );
  return (
    <Page title={read.data?.name ?? t('Memory')} description={read.data?.description} actions={actions}>
      <BackLink href={`${place.home}/${scope}`}>{t('All memories')}</BackLink>
      <Loaded from={read}>
        {(memory) => (
          <>
            <div className="row">
              <Badge>{KINDS[memory.kind]}</Badge>
              {scope === 'organisation' && <Badge tone="accent">{t("The organisation's")}</Badge>}
              <span className="muted small">{t('Updated {{time}}', { time: formatTime(memory.updatedAt) })}</span>
            </div>
            <Body home={place.home} memory={memory} />
            {memory.backlinks.length > 0 && (
              <Section title={t('Linked from')}>
                <ul className="memory-backlinks row">
                  {memory.backlinks.map((link) => (
                    <li key={restOf(link)}>
                      <a href={`${place.home}/${restOf(link)}`}>{link.name}</a>
                    </li>
                  ))}
                </ul>
              </Section>
            )}
            {isEditing && <MemoryDialog base={base} memory={memory} close={() => setEditing(false)} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
