// Schedules and runs as their member sees them.
import type { Caller, Store } from 'ffai-agent/sdk';
import { IS_ASLEEP, schedulesWhere, type Definition, type Run, type Schedule } from './schedule.ts';
import { timesFrom } from './times.ts';

const NEXT_RUNS = 3;

const RUNS = `
  select schedule, session, position, cause, due_at, started_at, changed_at, error, cost_usd, skipped, webhook_error,
    case when state in ('done', 'silent') and ${IS_ASLEEP} then 'asleep' else state end as state
  from schedule_runs r`;

export interface RunView {
  /** Counts up. */
  position: number;
  /** Absent unless it started. */
  session?: string;
  cause: 'time' | 'catch_up' | 'member';
  state: Run['state'] | 'asleep';
  dueAt: string;
  startedAt?: string;
  error?: string;
  webhookError?: string;
  costUsd: number;
  skipped: number;
}

export interface ScheduleView extends Omit<Definition, 'since'> {
  id: string;
  webhookHost?: string;
  paused: boolean;
  pausedBy?: NonNullable<Schedule['paused']>;
  nextRuns: string[];
  lastRun?: RunView;
}

type RunRow = Pick<RunView, 'cause' | 'state' | 'skipped'> &
  Record<'schedule' | 'session' | 'position' | 'due_at' | 'cost_usd', string> &
  Record<'started_at' | 'error' | 'webhook_error', string | null>;

const runView = (row: RunRow): RunView => ({
  position: Number(row.position),
  session: row.started_at ? row.session : undefined,
  cause: row.cause,
  state: row.state,
  dueAt: new Date(row.due_at).toISOString(),
  startedAt: row.started_at ? new Date(row.started_at).toISOString() : undefined,
  error: row.error ? (JSON.parse(row.error) as string) : undefined,
  webhookError: row.webhook_error ?? undefined,
  costUsd: Number(row.cost_usd),
  skipped: row.skipped,
});

/** Newest first. */
export async function runsOf(store: Store, schedule: string, before: string | undefined, limit: number): Promise<RunView[]> {
  const sql = `${RUNS} where schedule = $1 and ($2::bigint is null or position < $2) order by position desc limit $3`;
  return (await store.query<RunRow>(sql, [schedule, before ?? null, limit])).map(runView);
}

export async function viewsOf(store: Store, schedules: readonly Schedule[]): Promise<ScheduleView[]> {
  const last = await store.query<RunRow>(
    `select l.* from unnest($1::uuid[]) s (id), lateral (${RUNS} where schedule = s.id order by position desc limit 1) l`,
    [schedules.map(({ id }) => id)],
  );
  const lastRuns = new Map(last.map((row) => [row.schedule, runView(row)]));
  return schedules.map(({ id, definition, webhookHost, paused, nextAt }) => {
    const { since: _since, ...shown } = definition;
    return {
      id,
      ...shown,
      webhookHost: webhookHost ?? undefined,
      paused: paused !== null,
      pausedBy: paused ?? undefined,
      nextRuns: timesFrom(definition, nextAt ? new Date(nextAt).getTime() : undefined, NEXT_RUNS),
      lastRun: lastRuns.get(id),
    };
  });
}

export const listOf = async (store: Store, { member }: Caller, after?: string, limit?: number): Promise<ScheduleView[]> =>
  viewsOf(
    store,
    await schedulesWhere(
      store,
      'member = $1 and ($2::uuid is null or id > $2) order by id limit $3',
      member,
      after ?? null,
      limit ?? null,
    ),
  );
