import { ApartmentOutlined } from '@ant-design/icons';
import type { Task } from 'ffai-agent/sdk';
import { ActionButton, Empty } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import { layOut, type Placed } from './lanes.ts';
import { Bar, KINDS, Mark, State } from './state.tsx';
import { t } from './text.ts';

const [LANE, ROW, MIDDLE] = [20, 56, 19];
const xOf = (lane: number): number => (lane + 0.5) * LANE;

function Lines({ task, lane, passing, incoming, goesOn, width }: Placed & { width: number }): ReactNode {
  const x = xOf(lane);
  const lines = [
    ...passing.map((other) => `M${xOf(other)} 0V${ROW}`),
    ...incoming.map((other) => `M${xOf(other)} 0Q${xOf(other)} ${MIDDLE} ${x} ${MIDDLE}`),
    goesOn ? `M${x} ${MIDDLE}V${ROW}` : '',
  ];
  return (
    <span className="task-lines" aria-hidden>
      <svg width={width} height={ROW}>
        <path d={lines.join('')} />
      </svg>
      <span style={{ left: x, top: MIDDLE }}>
        <Mark task={task} />
      </span>
    </span>
  );
}

function newsOf({ status, blockedBy, progress, error, owner }: Task, byId: Map<string, Task>): string | undefined {
  if (status !== 'blocked') return error?.message ?? progress?.message ?? (owner === 'assistant' ? undefined : owner);
  const awaited = blockedBy.filter((id) => byId.get(id)?.status !== 'completed').map((id) => byId.get(id)?.title ?? id);
  return t('After {{tasks}}', { tasks: awaited.slice(0, 5).join(', ') });
}

export function Graph({
  tasks,
  more,
  open,
}: {
  tasks: Task[];
  more?: () => Promise<unknown>;
  open(id: string): void;
}): ReactNode {
  if (tasks.length === 0)
    return (
      <Empty icon={<ApartmentOutlined />} title={t('No tasks yet')}>
        {t('Ask the agent to plan long work as tasks, or to run something in the background.')}
      </Empty>
    );
  const [rows, byId] = [layOut(tasks), new Map(tasks.map((task) => [task.id, task]))];
  const width = LANE * (1 + Math.max(...rows.map(({ lane }) => lane)));
  const counts = { done: tasks.filter(({ status }) => status === 'completed').length, all: tasks.length };
  return (
    <div className="stack">
      <span className="muted" role="status">
        {more ? t('{{done}} of the first {{all}} completed', counts) : t('{{done}} of {{all}} completed', counts)}
      </span>
      <ol className="task-graph">
        {rows.map(({ task, ...place }) => (
          <li key={task.id}>
            <button type="button" onClick={() => open(task.id)}>
              <Lines task={task} {...place} width={width} />
              <span className={task.workflow ? 'task-words is-step' : 'task-words'}>
                <span className="task-title">
                  <span className="clipped grow">{task.title}</span>
                  <State task={task} />
                </span>
                <span className="clipped muted small">{[KINDS[task.kind], newsOf(task, byId)].filter(Boolean).join(' · ')}</span>
                <Bar task={task} />
              </span>
            </button>
          </li>
        ))}
      </ol>
      {more && (
        <ActionButton className="centred" run={more}>
          {t('Show more')}
        </ActionButton>
      )}
    </div>
  );
}
