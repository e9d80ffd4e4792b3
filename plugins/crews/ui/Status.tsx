import { ActionButton, Badge, api, formatNumber, formatUsd } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { CrewEnd, CrewStatus } from '../views.ts';
import { AgentRow } from './AgentRow.tsx';
import { MailList } from './MailList.tsx';
import { t } from './text.ts';

const ENDS: Record<CrewEnd, string> = {
  stopped: t('Stopped'),
  budget: t('Budget used up'),
  quota: t('Quota reached'),
  not_allowed: t('No longer allowed'),
  no_agents: t('All agents have left'),
};

function Meter({
  label,
  used,
  most,
  format = formatNumber,
}: {
  label: string;
  used: number;
  most: number;
  format?: typeof formatNumber;
}): ReactNode {
  return (
    <div className="crew-meter">
      <span className="muted small">{label}</span>
      <span>
        <strong>{format(used)}</strong> <span className="muted small">/ {format(most)}</span>
      </span>
      <progress aria-label={label} value={used} max={most || 1} />
    </div>
  );
}

export function Status({ crew, path }: { crew: CrewStatus; path: string }): ReactNode {
  const { goal, ended, budget, spent, messages, tasks, agents, requests } = crew;
  const stop = (agent?: string): Promise<unknown> => api.request('POST', `${path}/stop`, { agent });
  return (
    <div className="stack crew">
      <div className="row">
        <Badge tone={!ended ? 'accent' : ended === 'budget' || ended === 'quota' ? 'warn' : 'plain'}>
          {ended ? ENDS[ended] : t('Active')}
        </Badge>
        <span className="grow muted small">{spent.usd > 0 && formatUsd(spent.usd)}</span>
        {!ended && (
          <ActionButton
            danger
            size="small"
            run={() => stop()}
            confirm={t('Stop the crew?')}
            consequence={t(
              'All its agents stop at once, and the tasks that they have begun fail. What they have changed stays changed.',
            )}
          >
            {t('Stop the crew')}
          </ActionButton>
        )}
      </div>
      <p className="plain-text">{goal}</p>
      <div className="crew-meters">
        <Meter
          label={t('Tasks completed')}
          used={tasks.completed}
          most={Object.values(tasks).reduce((sum, count) => sum + count)}
        />
        <Meter label={t('Tokens')} used={spent.tokens} most={budget.tokens} />
        {budget.usd !== undefined && <Meter label={t('Cost')} used={spent.usd} most={budget.usd} format={formatUsd} />}
        <Meter label={t('Messages')} used={messages.sent} most={messages.most} />
      </div>
      <h2>{t('Agents')}</h2>
      <ul className="crew-list">
        {agents.map((agent) => (
          <AgentRow key={agent.name} agent={agent} stop={() => stop(agent.name)} />
        ))}
      </ul>
      <h2>{t('Mail')}</h2>
      <MailList path={`${path}/mail`} revision={`${crew.id} ${messages.sent} ${requests.length}`} />
    </div>
  );
}
