import { Button } from 'antd';
import type { CrewOutcome } from 'ffai-agent/sdk';
import { Badge, Loaded, formatTime, useList, type Tone } from 'ffai-agent/sdk/ui';
import { useEffect, type ReactNode } from 'react';
import type { MailView } from '../views.ts';
import { t } from './text.ts';

const KINDS: Record<string, string> = { plan: t('Plan'), shutdown: t('Shutdown'), question: t('Question') };

const OUTCOMES: Record<CrewOutcome, [string, Tone]> = {
  approved: [t('Approved'), 'good'],
  refused: [t('Refused'), 'bad'],
  expired: [t('Timed out'), 'warn'],
  withdrawn: [t('Withdrawn'), 'plain'],
};

const nameOf = (name: string): string => (name === 'lead' ? t('Lead') : name);

function Letter({ from, to, at, text, kind, outcome }: MailView): ReactNode {
  const [words, tone] = outcome ? OUTCOMES[outcome] : [t('Open'), 'accent' as const];
  return (
    <li>
      <div className="row small">
        <strong>{t('{{from}} to {{to}}', { from: nameOf(from), to: nameOf(to) })}</strong>
        {kind && <Badge>{KINDS[kind] ?? kind}</Badge>}
        {(kind ?? outcome) && <Badge tone={tone}>{words}</Badge>}
        <span className="grow" />
        <span className="muted">{formatTime(at)}</span>
      </div>
      {text && <span className="plain-text">{text}</span>}
    </li>
  );
}

export function MailList({ path, revision }: { path: string; revision: string }): ReactNode {
  const list = useList<MailView>(path, 20);
  useEffect(() => void list.reload(), [revision]);
  return (
    <Loaded from={list}>
      {(mail) =>
        mail.length === 0 ? (
          <p className="muted">{t('Nobody has written yet.')}</p>
        ) : (
          <>
            <ul className="crew-list">
              {mail.map((letter) => (
                <Letter key={letter.seq} {...letter} />
              ))}
            </ul>
            {list.more && <Button onClick={() => void list.more!()}>{t('Show earlier mail')}</Button>}
          </>
        )
      }
    </Loaded>
  );
}
