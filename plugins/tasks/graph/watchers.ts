import type { TaskGraph, Tasks } from 'ffai-agent/sdk';
import type { Used } from '../used.ts';
import type { Graphs } from './graphs.ts';

export function watchersIn(
  { contributions }: Used,
  graphs: Graphs,
): Pick<Tasks, 'watch'> & { tell(graph: TaskGraph): Promise<void> } {
  return {
    async watch(graph, watcher, isOn = true) {
      if (!contributions.list('taskWatchers').some(({ name }) => name === watcher))
        throw new Error(`No manifest has "${watcher}" under contributes.taskWatchers.`);
      if (isOn) await graphs.open(graph);
      await graphs.store.query(
        'update task_graphs set watchers = array_remove(watchers, $3) || $4::text[] where session = $1 and member = $2',
        [graph.session, graph.member, watcher, isOn ? [watcher] : []],
      );
    },
    async tell(graph) {
      const [row] = await graphs.store.query<{ watchers: string[] }>('select watchers from task_graphs where session = $1', [
        graph.session,
      ]);
      const watching = contributions.list('taskWatchers').filter(({ name }) => row?.watchers.includes(name));
      await Promise.all(watching.map(async ({ load }) => (await load())(graph)));
    },
  };
}
