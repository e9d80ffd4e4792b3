// Hears of each turn of a task's child, whoever began it and on whichever replica.
import type { Follower, Fragment, ResultEvent, TaskGraph, TaskRunner, TurnHandle } from 'ffai-agent/sdk';
import type { Graphs } from '../graph/graphs.ts';
import type { Row } from '../graph/rows.ts';
import type { Used } from '../used.ts';
import type { About, Children } from './children.ts';
import type { Watchdog } from './watchdog.ts';

/** Well within the time after which the kernel lets a turn go on without its follower. */
const ENROL_MS = 10_000;

export type Ending = Omit<ResultEvent, 'text' | 'type'> & { child: string; run: number };

/** It only inserts, so the group commit never waits for a change to the graph. */
const ENDED: Fragment = {
  name: 'task_ended',
  columns: { session: 'uuid', task: 'int', org: 'uuid', body: 'text' },
  write: `insert into task_endings (session, task, org, body) select session, task, org, body from $rows r
    where (select true from task_graphs g where g.session = r.session for key share)`,
};

interface Parts {
  used: Used;
  graphs: Graphs;
  runner: TaskRunner;
  children: Children;
  watchdog: Watchdog;
}

export function followerOf({ used, graphs, runner, children, watchdog }: Parts): Follower {
  /** Returns the task if the turn may go ahead. */
  const enrol = (graph: TaskGraph, { task, run }: About, child: string, turn: TurnHandle): Promise<Row | undefined> =>
    graphs.change(graph, async (change) => {
      const row = await change.find(task);
      if (!row || (row.status !== 'running' && row.status !== 'waiting')) return undefined;
      const { runs, isStopping, child: enrolled = child } = row.body;
      if (runs !== run || enrolled !== child) return undefined;
      const body = { child, turn: turn.id, request: undefined };
      const begun = await change.set(row, { status: 'running', progress: undefined, body });
      return isStopping ? undefined : begun;
    });

  return {
    async begun({ caller, session: child, about: given }, turn) {
      const about = given as About;
      const graph = { ...caller, session: about.session };
      const cancel = (): void =>
        void children.cancel(graph, about, child).catch((err: unknown) => used.log.warn({ err }, 'A task could not be stopped.'));
      const late = setTimeout(cancel, ENROL_MS);
      let row: Row | undefined;
      try {
        row = await enrol(graph, about, child, turn);
        if (row) watchdog.watch(graph, row, turn, cancel);
      } finally {
        clearTimeout(late);
        if (!row) cancel();
      }
    },

    async ending({ caller, session: child, about }, { result: { text: _text, type: _type, ...result } }) {
      const { session, task, run } = about as About;
      const ending: Ending = { ...result, child, run };
      return [
        { fragment: ENDED, values: [session, task, caller.org, JSON.stringify(ending)] },
        await runner.row({ ...caller, session, task }),
      ];
    },
  };
}
