import { Alert, Button } from 'antd';
import { Badge, Figure, formatDuration, formatNumber, formatTime, type Tone } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from '../text.ts';
import { HOME, type Server } from './server.ts';

const STATES: Record<Server['health']['state'], [Tone, string]> = {
  ok: ['good', t('Working')],
  failing: ['bad', t('Not answering')],
  needs_sign_in: ['warn', t('Needs a sign-in')],
  unlisted: ['plain', t('Not tested yet')],
};

export function State({ enabled, health }: Server): ReactNode {
  const [tone, words] = enabled ? STATES[health.state] : (['plain', t('Switched off')] as const);
  return <Badge tone={tone}>{words}</Badge>;
}

export function Health(server: Server): ReactNode {
  const { name, health, counts } = server;
  return (
    <>
      {health.state === 'needs_sign_in' && (
        <Alert
          type="warning"
          showIcon
          title={t('Sign in, so that its tools can be listed')}
          description={
            <div className="stack">
              {t('The list is read with your account and offered to every member. Each member signs in for their own calls.')}
              <div>
                <Button type="primary" href={`/api/me/connections/mcp.${name}/begin?back=${HOME}/${name}/signed-in`}>
                  {t('Sign in')}
                </Button>
              </div>
            </div>
          }
        />
      )}
      {health.error && (
        <Alert
          type="error"
          showIcon
          title={health.error}
          description={health.listedAt && t('Members still see the tools as of {{time}}.', { time: formatTime(health.listedAt) })}
        />
      )}
      {health.warning && <Alert type="warning" showIcon title={health.warning} />}
      <div className="figures">
        <Figure label={t('Tools')}>{formatNumber(counts.tools)}</Figure>
        <Figure label={t('To class')}>{formatNumber(counts.unclassed)}</Figure>
        <Figure label={t('Time to list')}>{health.ms === undefined ? '–' : formatDuration(health.ms)}</Figure>
      </div>
      <div className="muted small plain-text">
        <State {...server} />{' '}
        {[
          health.checkedAt && t('Checked {{time}}', { time: formatTime(health.checkedAt) }),
          health.software,
          health.protocol && `MCP ${health.protocol}`,
        ]
          .filter(Boolean)
          .join(' · ')}
      </div>
    </>
  );
}
