import { Badge, CopyButton } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { t } from './text.ts';

export interface Outcome {
  email: string;
  link?: string;
  problem?: string;
}

/** A link is given only once, so each stays until a newer one takes its place. */
export function useOutcomes(): [Outcome[], (outcome: Outcome) => void] {
  const [outcomes, set] = useState<Outcome[]>([]);
  const replaces = (fresh: Outcome, old: Outcome): boolean => old.email === fresh.email && (!fresh.problem || !!old.problem);
  return [outcomes, (fresh) => set((before) => [...before.filter((old) => !replaces(fresh, old)), fresh])];
}

export function Sent({ outcomes }: { outcomes: Outcome[] }): ReactNode {
  const links = outcomes.filter(({ link }) => link);
  return (
    <div className="stack" role="status">
      {links.length > 0 && (
        <div className="row">
          <span className="grow muted">
            {t('Give each person their own link. It is shown only now, and works once, within three days.')}
          </span>
          {links.length > 1 && (
            <CopyButton label={t('Copy all links')} text={links.map(({ email, link }) => `${email}\t${link}`).join('\n')} />
          )}
        </div>
      )}
      {outcomes.map(({ email, link, problem }, index) => (
        <div key={index} className="row">
          <div className="grow">
            <strong className="plain-text">{email}</strong>
            {link && <div className="mono muted clipped">{link}</div>}
            {problem && <div className="muted plain-text">{problem}</div>}
          </div>
          {link ? (
            <CopyButton text={link} label={t('Copy the link for {{email}}', { email })} />
          ) : (
            <Badge tone={problem ? 'bad' : 'good'}>{problem ? t('Not invited') : t('Mailed')}</Badge>
          )}
        </div>
      ))}
    </div>
  );
}
