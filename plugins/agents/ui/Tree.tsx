import { ApartmentOutlined } from '@ant-design/icons';
import type { ListedAgent as Agent } from 'ffai-agent/sdk';
import { ActionButton, Empty, Loaded, api, formatNumber, formatUsd, useApi, type CanvasProps } from 'ffai-agent/sdk/ui';
import { useEffect, type ReactNode } from 'react';
import { Status } from './Status.tsx';
import { t } from './text.ts';

const REFRESH_MS = 1500;

const isActive = ({ status }: Agent): boolean => ['queued', 'running', 'waiting', 'idle'].includes(status);
const costOf = ({ tokens, usd }: Agent['spent']): string =>
  `${t('{{tokens}} tokens', { tokens: formatNumber(tokens) })} · ${formatUsd(usd)}`;

const Branch = ({ agents, all, path, stopped }: { agents: Agent[]; all: Agent[]; path: string; stopped(): void }): ReactNode => (
  <ul className="agents">
    {agents.map((agent) => {
      const { id, sessionId, type, title, background, status, spent } = agent;
      const below = all.filter(({ parent }) => parent === sessionId);
      const hasBegun = sessionId && status !== 'queued' && (status !== 'stopped' || spent.tokens > 0 || !background);
      return (
        <li key={id}>
          <div className="agent">
            <div className="grow">
              {hasBegun ? <a href={`#/s/${sessionId}`}>{title}</a> : title}
              <div className="row">
                <Status of={status} />
                <span className="muted small">
                  {[type, background && t('In the background'), costOf(spent)].filter(Boolean).join(' · ')}
                </span>
              </div>
            </div>
            {isActive(agent) && (
              <ActionButton
                size="small"
                danger
                aria-label={t('Stop {{title}}', { title })}
                confirm={t('Stop this sub-agent?')}
                consequence={t('Those below it stop too, and the conversation goes on. What it has changed stays changed.')}
                run={() => api.request('POST', `${path}/${id}/stop`).then(() => stopped())}
              >
                {t('Stop')}
              </ActionButton>
            )}
          </div>
          {below.length > 0 && <Branch agents={below} all={all} path={path} stopped={stopped} />}
        </li>
      );
    })}
  </ul>
);

export function Tree({ session, revision, isRunning, follow }: CanvasProps): ReactNode {
  const path = `/api/sessions/${session}/agents`;
  const tree = useApi<{ agents: Agent[] }>(path);
  // One that waits for the conversation's answer changes only with a turn.
  const isLive = tree.data?.agents.some(
    (agent) => isActive(agent) && (isRunning || agent.background || agent.status === 'running'),
  );
  useEffect(() => void tree.reload(), [revision]);
  useEffect(() => {
    const timer = isLive ? setInterval(() => void (document.hidden || tree.reload()), REFRESH_MS) : undefined;
    return () => clearInterval(timer);
  }, [isLive]);
  return (
    <Loaded from={tree}>
      {({ agents }) => {
        const top = agents.filter(({ parent }) => !agents.some(({ sessionId }) => sessionId === parent));
        const sum = (unit: keyof Agent['spent']): number => top.reduce((total, { spent }) => total + spent[unit], 0);
        return agents.length > 0 ? (
          <div className="stack">
            <span className="muted">
              {t('{{ended}} of {{all}} ended', { ended: agents.filter((agent) => !isActive(agent)).length, all: agents.length })}{' '}
              · {costOf({ tokens: sum('tokens'), usd: sum('usd') })}
            </span>
            <Branch agents={top} all={agents} path={path} stopped={follow} />
          </div>
        ) : (
          <Empty icon={<ApartmentOutlined />} title={t('No sub-agents yet')}>
            {t('When the agent hands parts of the work to others, they show here with their state and cost.')}
          </Empty>
        );
      }}
    </Loaded>
  );
}
