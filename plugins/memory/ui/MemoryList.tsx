import { BulbOutlined, DownloadOutlined, PlusOutlined } from '@ant-design/icons';
import { Button } from 'antd';
import { Empty, Loaded, SearchBox, Section, formatTime, useAll } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { KINDS, keyOf, restOf, useBase, type Listed, type Place, type Scope } from './memory.ts';
import { MemoryDialog } from './MemoryDialog.tsx';
import { t } from './text.ts';

function ByKind({ home, memories }: { home: string; memories: Listed[] }): ReactNode {
  if (memories.length === 0) return <Empty title={t('Nothing matches')} />;
  return Object.entries(KINDS).map(([key, title]) => {
    const some = memories.filter(({ kind }) => kind === key);
    return (
      some.length > 0 && (
        <div key={key} className="memories">
          <h3>{title}</h3>
          <ul>
            {some.map((memory) => (
              <li key={memory.name}>
                <a className="memory" href={`${home}/${restOf(memory)}`}>
                  <span>
                    <strong>{memory.name}</strong>
                    <span className="muted">{memory.description}</span>
                  </span>
                  <time className="muted small">{formatTime(memory.updatedAt)}</time>
                </a>
              </li>
            ))}
          </ul>
        </div>
      )
    );
  });
}

export function MemoryList({ place, scope }: { place: Place; scope: Scope }): ReactNode {
  const [base, isEditable] = [useBase(scope), place.editable === scope];
  const memories = useAll<Listed>(`${base}/memories`);
  const [[wanted, setWanted], [isAdding, setAdding]] = [useState(''), useState(false)];
  const words = keyOf(wanted).split(' ');
  const matches = ({ name, description }: Listed): boolean =>
    words.every((word) => keyOf(`${name} ${description}`).includes(word));
  const actions = (
    <>
      {!!memories.data?.length && (
        <Button href={`${base}/memory-export`} download icon={<DownloadOutlined aria-hidden />}>
          {t('Export')}
        </Button>
      )}
      {isEditable && memories.data && (
        <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setAdding(true)}>
          {t('Add a memory')}
        </Button>
      )}
    </>
  );
  return (
    <Section
      title={t('Memories')}
      description={scope === 'member' ? t('Used only in your own sessions.') : t('Notes that the whole organisation shares.')}
      actions={actions}
    >
      <Loaded from={memories}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={<BulbOutlined />} title={t('No memories yet')}>
              {isEditable && t('Ask the agent to remember something, or add it here.')}
            </Empty>
          ) : (
            <>
              <SearchBox label={t('Search names and descriptions')} value={wanted} onChange={setWanted} />
              <ByKind home={place.home} memories={all.filter(matches)} />
            </>
          )
        }
      </Loaded>
      {isAdding && <MemoryDialog base={base} others={memories.data} close={() => setAdding(false)} />}
    </Section>
  );
}
