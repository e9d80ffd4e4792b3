import { definePlugin, type DueWork } from 'ffai-agent/sdk';

export default definePlugin<'jobs' | 'contributions'>(({ jobs, contributions }) => ({
  services: {
    taskRunner: {
      after: (store, work) =>
        jobs.after(store, async (transaction) => (await work(transaction)).map((due) => ({ name: 'drive', data: { ...due } }))),
      row: (due) => jobs.row('drive', { ...due }),
    },
  },
  jobs: { drive: async (due: DueWork, run) => (await contributions.list('taskDrivers')[0]!.load())(due, run) },
}));
