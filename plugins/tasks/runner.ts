import type { Jobs, TaskRunner } from 'ffai-agent/sdk';

export const runnerOn = (jobs: Jobs): TaskRunner => ({
  after: (store, work) =>
    jobs.after(store, async (transaction) => (await work(transaction)).map((due) => ({ name: 'drive', data: { ...due } }))),
  row: (due) => jobs.row('drive', { ...due }),
});
