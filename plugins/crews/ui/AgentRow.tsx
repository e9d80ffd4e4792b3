import { ActionButton, Badge, formatNumber, formatUsd, type Tone } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { AgentState, AgentStatus } from '../views.ts';
import { t } from './text.ts';

const STATES: Record<AgentState, [string, Tone]> = {
  working: [t('Working'), 'accent'],
  needs_member: [t('Waiting for you'), 'warn'],
  waiting: [t('Waiting for a response'), 'plain'],
  idle: [t('Idle'), 'plain'],
  stopped: [t('Stopped'), 'plain'],
  left: [t('Left the crew'), 'plain'],
  failed: [t('Failed'), 'bad'],
};

export function AgentRow({ agent, stop }: { agent: AgentStatus; stop(): Promise<unknown> }): ReactNode {
  const { name, role, state, isPlanning, session, request, task, spent } = agent;
  const [words, tone] = STATES[state];
  return (
    <li>
      <div className="row">
        <strong>{name}</strong>
        <Badge tone={tone}>{words}</Badge>
        {isPlanning && task && <Badge>{t('Planning')}</Badge>}
        <span className="grow" />
        {state !== 'left' && state !== 'failed' && (
          <ActionButton
            danger
            type="text"
            size="small"
            aria-label={t('Stop {{name}}', { name })}
            run={stop}
            confirm={t('Stop {{name}}?', { name })}
            consequence={t('It leaves the crew at once, and a task that it has begun fails. What it has changed stays changed.')}
          >
            {t('Stop')}
          </ActionButton>
        )}
      </div>
      <span className="muted small clipped" title={role}>
        {role}
      </span>
      {task && <span>{task.title}</span>}
      {session && (
        <div className="row small">
          <span className="muted">
            {t('{{tokens}} tokens', { tokens: formatNumber(spent.tokens) })}
            {spent.usd > 0 && ` · ${formatUsd(spent.usd)}`}
          </span>
          <a href={`#/s/${session}`}>{t('Transcript')}</a>
          {request && <a href="#/inbox">{t('Answer in the inbox')}</a>}
        </div>
      )}
    </li>
  );
}
