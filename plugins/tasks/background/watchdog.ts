// Keeps a running turn's progress, and says when it has fallen silent. A wait for the member is no turn, so it never counts.
import type { Task, TaskGraph, TurnEvent, TurnHandle } from 'ffai-agent/sdk';
import type { Graphs } from '../graph/graphs.ts';
import { encode, type Body, type Row } from '../graph/rows.ts';
import type { Live } from '../live.ts';
import { configFor, type Used } from '../used.ts';
import type { Reports } from './reports.ts';

const LOOK_MS = 1000;
const MESSAGE_CHARS = 200;

type Progress = NonNullable<Task['progress']>;

function progressAfter(event: TurnEvent, { message, fraction }: Progress, isWriting: boolean): Progress {
  if (event.type === 'tool_progress') return { message: event.message.slice(0, MESSAGE_CHARS), fraction: event.fraction };
  if (event.type === 'tool_use') return { message: event.name };
  if (event.type === 'assistant_text') return { message: ((isWriting ? message : '') + event.text).slice(-MESSAGE_CHARS) };
  return { message, fraction };
}

export class Watchdog {
  readonly #used: Used;
  readonly #graphs: Graphs;
  readonly #reports: Reports;
  readonly #live: Live;

  constructor(used: Used, graphs: Graphs, reports: Reports, live: Live) {
    this.#used = used;
    this.#graphs = graphs;
    this.#reports = reports;
    this.#live = live;
  }

  watch(graph: TaskGraph, row: Row, turn: TurnHandle, cancel: () => void): void {
    let progress: Progress = { message: '' };
    let stored = encode(progress);
    let [heardAt, isWriting, hasWarned, isOver] = [Date.now(), false, false, false];
    turn.subscribe((event) => {
      [progress, heardAt, isWriting] = [progressAfter(event, progress, isWriting), Date.now(), event.type === 'assistant_text'];
    });

    const look = async (): Promise<void> => {
      const config = await configFor(this.#used, graph);
      const isSilent = config !== undefined && Date.now() - heardAt >= config.silenceSeconds * 1000;
      if (isSilent) progress = { ...progress, isSilent };
      const [latest, place] = [encode(progress), [graph.session, row.number]];
      const [found] = await (latest === stored
        ? this.#graphs.store.query<{ body: string }>('select body from tasks where session = $1 and number = $2', place)
        : this.#graphs.store.query<{ body: string }>(
            "update tasks set progress = $3 where session = $1 and number = $2 and status = 'running' returning body",
            [...place, latest],
          ));
      if (isOver) return;
      const body = found && (JSON.parse(found.body) as Body);
      if (!config || body?.turn !== turn.id || body.isStopping) return cancel();
      if (latest !== stored) this.#live.tell(graph.session, [{ ...row, fraction: progress.fraction }]);
      stored = latest;
      if (isSilent && !hasWarned) await this.#reports.silence(graph, row, turn.id, config.silenceSeconds);
      hasWarned ||= isSilent;
    };

    const timer = setTimeout(
      () =>
        void look()
          .catch((err: unknown) => isOver || this.#used.log.warn({ err }, "A task's progress could not be stored."))
          .then(() => isOver || timer.refresh()),
      LOOK_MS,
    ).unref();
    void turn.done.then(() => ((isOver = true), clearTimeout(timer)));
  }
}
