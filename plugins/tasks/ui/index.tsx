import type { Task } from 'ffai-agent/sdk';
import { Loaded, useList, type CanvasProps, type Pages } from 'ffai-agent/sdk/ui';
import { useEffect, type ReactNode } from 'react';
import { Detail } from './Detail.tsx';
import { Graph } from './Graph.tsx';
import { LOOK_MS, isOpen } from './state.tsx';
import './tasks.css';

const AT_ONCE = 200;

function Tasks({ session, revision, rest, openCanvas }: CanvasProps): ReactNode {
  const path = `/api/sessions/${session}/tasks`;
  const list = useList<Task>(path, AT_ONCE);
  const isLive = list.data?.some(isOpen);
  const open = (id: string): void => openCanvas('tasks', id);
  useEffect(() => void list.reload(), [revision]);
  useEffect(() => {
    const timer = isLive ? setInterval(() => void (document.hidden || list.reload()), LOOK_MS) : undefined;
    return () => clearInterval(timer);
  }, [isLive, path]);
  if (rest) return <Detail path={`${path}/${rest}`} others={list.data ?? []} open={open} />;
  return <Loaded from={list}>{(tasks) => <Graph tasks={tasks} more={list.more} open={open} />}</Loaded>;
}

export default { tasks: Tasks } satisfies Pages;
