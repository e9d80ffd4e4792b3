import { LoadingOutlined } from '@ant-design/icons';
import { Badge, type Tone } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

const STATUSES = {
  queued: ['plain', t('Queued')],
  running: ['accent', t('Running')],
  background: ['accent', t('In the background')],
  waiting: ['warn', t('Waits for you')],
  idle: ['plain', t('Idle')],
  completed: ['good', t('Done')],
  stopped: ['plain', t('Stopped')],
  failed: ['bad', t('Failed')],
  timed_out: ['bad', t('Timed out')],
  out_of_budget: ['bad', t('Out of budget')],
  out_of_iterations: ['bad', t('Out of steps')],
} satisfies Record<string, [Tone, string]>;

export type StatusName = keyof typeof STATUSES;

export const Status = ({ of }: { of: StatusName }): ReactNode => (
  <Badge tone={STATUSES[of][0]}>
    {of === 'running' && <LoadingOutlined aria-hidden />} {STATUSES[of][1]}
  </Badge>
);
