import { Button } from 'antd';
import { Markdown, type ResultProps } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { Status, type StatusName } from './Status.tsx';
import { t } from './text.ts';

interface Report {
  sessionId?: string;
  type: string;
  status: StatusName;
  summary?: string;
}

export function Spawned({ output, openCanvas }: ResultProps): ReactNode {
  const [{ sessionId, type, status, summary }, [isOpen, setOpen]] = [(output ?? {}) as Report, useState(false)];
  // A hook may have put something else in its place.
  if (!sessionId) return null;
  return (
    <div className="spawned">
      <div className="row">
        <Status of={status} />
        <span className="muted small grow">{type}</span>
        {summary && (
          <Button type="link" size="small" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {t('Summary')}
          </Button>
        )}
        {status === 'background' ? (
          <Button type="link" size="small" onClick={() => openCanvas('agents')}>
            {t('Follow it')}
          </Button>
        ) : (
          <a href={`#/s/${sessionId}`}>{t('Transcript')}</a>
        )}
      </div>
      {isOpen && <Markdown text={summary!} />}
    </div>
  );
}
