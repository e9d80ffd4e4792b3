// A run's state is stored in the commit that ends each of its turns, with the job that reports on it.
import type { BatchRow, Caller, Follower, Fragment, ResultEvent } from 'ffai-agent/sdk';
import { callerOf, type Run, type Used } from './schedule.ts';

/** A run that was refused outright has no turn, and gives its own id for one. */
const ENDED: Fragment = {
  name: 'cron_run_ended',
  columns: { session: 'uuid', turn: 'uuid', state: 'text', error: 'text', cost_usd: 'float8' },
  write: `
    update schedule_runs s set state = case when r.state = 'done' and s.silent_turn = r.turn then 'silent' else r.state end,
      started_at = case when r.turn <> r.session then s.started_at end,
      error = r.error, cost_usd = s.cost_usd + r.cost_usd, changed_at = now()
    from $rows r where s.session = any (array(select session from $rows r)) and s.session = r.session`,
};

const RESUMED = "update schedule_runs set state = 'running', changed_at = now() where session = $1";

/** For a model that writes this in place of calling cron_silent. It must be the whole reply. */
const SAYS_NOTHING =
  /^(|cronsilent|noreply|silent|(thereis|theres)?nothing(new)?toreport(today)?|(没有|无)(需要|可)?(报告|汇报)的?(内容|事项)?)$/;

export interface Ended extends Caller {
  session: string;
  turn: string;
  state: Run['state'];
}

type Result = Pick<ResultEvent, 'turnId' | 'subtype' | 'error' | 'costUsd'>;

function stateAfter({ subtype }: Result): Run['state'] {
  if (subtype === 'permission_required' || subtype === 'ask_user') return 'waiting';
  return subtype === 'end_turn' ? 'done' : subtype === 'cancelled' ? subtype : 'failed';
}

export const saysNothing = (text: string): boolean =>
  text.length < 100 && SAYS_NOTHING.test(text.toLowerCase().replace(/[\s\p{P}`<>]/gu, ''));

export async function endingRows({ jobs }: Used, run: Caller & { session: string }, result: Result): Promise<BatchRow[]> {
  const [{ turnId: turn, error, costUsd }, { session }, state] = [result, run, stateAfter(result)];
  return [
    { fragment: ENDED, values: [session, turn, state, error ? JSON.stringify(error.message) : null, costUsd] },
    await jobs.row('report', { ...callerOf(run), session, turn, state } satisfies Ended),
  ];
}

export const followerOf = (used: Used): Follower => ({
  async begun({ session }, _turn, cause) {
    if (cause !== 'message') await used.database.unscoped().query(RESUMED, [session]);
  },
  ending: ({ caller, session }, { result }) => endingRows(used, { ...caller, session }, result),
});
