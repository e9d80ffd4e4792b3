import { ArrowLeftOutlined, DownloadOutlined } from '@ant-design/icons';
import { Alert, Button } from 'antd';
import type { Task } from 'ffai-agent/sdk';
import { ActionButton, Code, Json, Loaded, Markdown, api, formatNumber, formatTime, formatUsd, useApi } from 'ffai-agent/sdk/ui';
import { useEffect, useRef, type ReactNode } from 'react';
import { Bar, KINDS, LOOK_MS, Mark, State, isOpen } from './state.tsx';
import { t } from './text.ts';

interface Props {
  path: string;
  /** The graph, as far as it has been read. */
  others: Task[];
  open(id: string): void;
}

function Related({ title, tasks, open }: { title: string; tasks: Task[] } & Pick<Props, 'open'>): ReactNode {
  if (tasks.length === 0) return null;
  return (
    <section className="task-related">
      <h3 className="muted small">{title}</h3>
      {tasks.map((task) => (
        <button key={task.id} type="button" onClick={() => open(task.id)}>
          <Mark task={task} />
          <span className="clipped grow">{task.title}</span>
          <State task={task} />
        </button>
      ))}
    </section>
  );
}

function Output({ task: { kind, output, blob, child }, path }: { task: Task; path: string }): ReactNode {
  if (!output || kind === 'workflow') return null;
  let shown = kind === 'tool' ? <Code text={output} title={t('Output')} /> : <Markdown text={output} />;
  try {
    if (kind === 'tool') shown = <Json value={JSON.parse(output)} title={t('Output')} />;
  } catch {
    // It is text, or only the start of its JSON.
  }
  return (
    <>
      {shown}
      {blob && (
        <div className="row">
          <span className="muted small grow">{t('This is only the start.')}</span>
          {child && (
            <Button href={`${path}/output`} icon={<DownloadOutlined aria-hidden />}>
              {t('Download all')}
            </Button>
          )}
        </div>
      )}
    </>
  );
}

function Facts({ task: { kind, owner, startedAt, endedAt, spent } }: { task: Task }): ReactNode {
  const facts = [
    [t('Kind'), KINDS[kind]],
    [t('Claimed by'), owner === 'assistant' ? t('The agent') : owner],
    [t('Started'), startedAt && formatTime(startedAt)],
    [t('Ended'), endedAt && formatTime(endedAt)],
    [
      t('Cost'),
      spent?.tokens ? t('{{usd}}, {{tokens}} tokens', { usd: formatUsd(spent.usd), tokens: formatNumber(spent.tokens) }) : '',
    ],
  ];
  return (
    <dl className="task-facts">
      {facts.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt className="muted">{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Detail({ path, others, open }: Props): ReactNode {
  const read = useApi<Task>(path, { refreshInterval: LOOK_MS });
  const back = useRef<HTMLButtonElement>(null);
  useEffect(() => back.current?.focus(), [path]);
  return (
    <div className="stack task-detail">
      <div className="row">
        <Button ref={back} className="task-back" type="text" icon={<ArrowLeftOutlined aria-hidden />} onClick={() => open('')}>
          {t('All tasks')}
        </Button>
        <span className="grow" />
        {read.data && isOpen(read.data) && !read.data.isStopping && (
          <ActionButton
            danger
            run={() => api.request('POST', `${path}/stop`)}
            confirm={t('Stop this task?')}
            consequence={t('Background work that waits for it is cancelled too. What it has already changed stays changed.')}
          >
            {t('Stop')}
          </ActionButton>
        )}
      </div>
      <Loaded from={read}>
        {(task) => (
          <>
            <div className="task-title">
              <h2 className="grow">{task.title}</h2>
              <State task={task} />
            </div>
            {task.description && <p className="plain-text">{task.description}</p>}
            {task.request && (
              <Alert
                type="warning"
                showIcon
                title={t('It needs your answer to go on.')}
                action={
                  <Button size="small" href="#/inbox">
                    {t('Open the inbox')}
                  </Button>
                }
              />
            )}
            {task.error && <Alert type={task.status === 'failed' ? 'error' : 'warning'} showIcon title={task.error.message} />}
            {task.progress?.isSilent && (
              <Alert type="warning" showIcon title={t('It has shown no sign of life for a while, and may be stuck.')} />
            )}
            {task.progress?.message && <p className="plain-text muted">{task.progress.message}</p>}
            <Bar task={task} />
            <Facts task={task} />
            <Output task={task} path={path} />
            <Related title={t('Steps')} tasks={others.filter(({ workflow }) => workflow === task.id)} open={open} />
            <Related title={t('Part of')} tasks={others.filter(({ id }) => id === task.workflow)} open={open} />
            <Related title={t('Comes after')} tasks={others.filter(({ id }) => task.blockedBy.includes(id))} open={open} />
            <Related
              title={t('Comes before')}
              tasks={others.filter(({ blockedBy }) => blockedBy.includes(task.id))}
              open={open}
            />
          </>
        )}
      </Loaded>
    </div>
  );
}
