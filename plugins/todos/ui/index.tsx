import { CheckCircleFilled, LoadingOutlined, OrderedListOutlined, RightCircleOutlined } from '@ant-design/icons';
import { Empty, Loaded, translator, useApi, type CanvasProps, type Pages, type ResultProps } from 'ffai-agent/sdk/ui';
import { useEffect, type ReactNode } from 'react';
import zh from '../locales/zh.json';
import './todos.css';

const t = translator(zh);

interface Todos {
  todos: { text: string; status: 'pending' | 'in_progress' | 'done' }[];
}

const STATUS = { pending: t('To do'), in_progress: t('In progress'), done: t('Done') };

const List = ({ todos, isRunning }: Todos & { isRunning?: boolean }): ReactNode => (
  <ol className="todos">
    {todos.map(({ text, status }, index) => (
      <li key={index} className={status}>
        <span role="img" aria-label={STATUS[status]}>
          {status === 'done' ? (
            <CheckCircleFilled aria-hidden />
          ) : (
            status === 'in_progress' && (isRunning ? <LoadingOutlined aria-hidden /> : <RightCircleOutlined aria-hidden />)
          )}
        </span>
        {text}
      </li>
    ))}
  </ol>
);

function Current({ session, revision, isRunning }: CanvasProps): ReactNode {
  const list = useApi<Todos>(`/api/sessions/${session}/todos`);
  useEffect(() => void list.reload(), [revision]);
  return (
    <Loaded from={list}>
      {({ todos }) =>
        todos.length > 0 ? (
          <div className="stack">
            <span className="muted">
              {t('{{done}} of {{all}} done', { done: todos.filter(({ status }) => status === 'done').length, all: todos.length })}
            </span>
            <List todos={todos} isRunning={isRunning} />
          </div>
        ) : (
          <Empty icon={<OrderedListOutlined />} title={t('No to-do list yet')}>
            {t('For work of several steps, the agent keeps a list here.')}
          </Empty>
        )
      }
    </Loaded>
  );
}

export default { todos: Current, written: ({ input }: ResultProps) => <List {...(input as unknown as Todos)} /> } satisfies Pages;
