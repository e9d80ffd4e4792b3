// How a task's kind and state are shown.
import {
  CheckCircleFilled,
  ClockCircleOutlined,
  CloseCircleFilled,
  ExclamationCircleFilled,
  LoadingOutlined,
  PlayCircleOutlined,
  StopOutlined,
} from '@ant-design/icons';
import type { Task, TaskKind, TaskStatus } from 'ffai-agent/sdk';
import { Badge, type Tone } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { t } from './text.ts';

export const LOOK_MS = 1500;

export const KINDS: Record<TaskKind, string> = {
  task: t('Task'),
  agent: t('Sub-agent'),
  tool: t('Tool call'),
  workflow: t('Workflow'),
};

const STATES: Record<TaskStatus, [string, Tone, typeof StopOutlined]> = {
  blocked: [t('Blocked'), 'plain', ClockCircleOutlined],
  ready: [t('Ready'), 'plain', PlayCircleOutlined],
  running: [t('Running'), 'accent', LoadingOutlined],
  waiting: [t('Waiting for you'), 'warn', ExclamationCircleFilled],
  completed: [t('Completed'), 'good', CheckCircleFilled],
  failed: [t('Failed'), 'bad', CloseCircleFilled],
  cancelled: [t('Cancelled'), 'plain', StopOutlined],
};

export const isOpen = ({ status }: Task): boolean => !['completed', 'failed', 'cancelled'].includes(status);

export function State({ task: { kind, status, isStopping, progress } }: { task: Task }): ReactNode {
  if (isStopping) return <Badge>{t('Stopping')}</Badge>;
  if (progress?.isSilent) return <Badge tone="warn">{t('Silent')}</Badge>;
  const [words, tone] = STATES[status];
  return <Badge tone={tone}>{status === 'ready' && kind !== 'task' ? t('Queued') : words}</Badge>;
}

export function Mark({ task: { status } }: { task: Task }): ReactNode {
  const [, tone, Icon] = STATES[status];
  return <Icon aria-hidden className={`task-mark is-${tone}`} />;
}

export const Bar = ({ task: { progress } }: { task: Task }): ReactNode =>
  progress?.fraction !== undefined && <progress className="task-bar" aria-label={t('Progress')} value={progress.fraction} />;
